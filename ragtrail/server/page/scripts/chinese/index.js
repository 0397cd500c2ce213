// Simplified Chinese for each phrase that is passed to `t`, in a file for each view.
import answers from "./answers.js";
import ask from "./ask.js";
import audit from "./audit.js";
import conflicts from "./manage/conflicts.js";
import documents from "./documents.js";
import frame from "./frame.js";
import answering from "./manage/answering.js";
import owning from "./manage/owning.js";
import notices from "./notices.js";
import review from "./review.js";
import sources from "./sources.js";
import usage from "./usage.js";

export const CHINESE = {
  ...answers,
  ...ask,
  ...audit,
  ...conflicts,
  ...documents,
  ...frame,
  ...answering,
  ...notices,
  ...owning,
  ...review,
  ...sources,
  ...usage,
};
