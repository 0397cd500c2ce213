// What outlives the view: which conversation is open, its draft, and the questions that wait for their answers.
import { ask } from "../../api.js";

const fresh = (session) => ({ session, questions: [], step: null, stopper: null, trouble: null, view: null });
const underWay = new Set();
let owner = null;

/** A conversation's `view` hears of `progress()` and of `answered(question, record)`. */
export const desk = { open: fresh(), draft: "" };

/** Without a session, the conversation that was open stays so. */
export function open(me, session) {
  if (owner !== `${me.tenant}/${me.user}`) {
    owner = `${me.tenant}/${me.user}`;
    underWay.clear();
    Object.assign(desk, { open: fresh(), draft: "" });
  }
  if (session && session !== desk.open.session) desk.open = [...underWay].find((each) => each.session === session) ?? fresh(session);
  return desk.open;
}

/** A question that is under way in the former one goes on. */
export const startAfresh = () => (desk.open = fresh());

/** Questions are asked in turn, since each may lean on the one before. */
export function pose(talk, question) {
  talk.trouble = null;
  talk.questions.push(question);
  if (!underWay.has(talk)) work(talk);
  talk.view.progress();
}

async function work(talk) {
  underWay.add(talk);
  try {
    while (talk.questions.length) await answerFirst(talk);
  } catch (error) {
    if (underWay.has(talk)) giveBack(talk, error);
  }
  underWay.delete(talk);
  talk.view.progress();
}

async function answerFirst(talk) {
  const [question] = talk.questions;
  const onStep = (step) => {
    talk.step = step;
    talk.view.progress();
  };
  Object.assign(talk, { step: null, stopper: new AbortController() });
  const record = await ask({ question, ...(talk.session ? { session: talk.session } : { new_session: true }) }, onStep, talk.stopper.signal);
  talk.questions.shift();
  talk.session = record.session ?? undefined;
  talk.view.answered(question, record);
}

/** No question is lost: one that cannot simply be tried again goes back into the field. */
function giveBack(talk, error) {
  const isStopped = talk.stopper.signal.aborted;
  const mayRetry = !isStopped && talk === desk.open && ![401, 404, 413, 422].includes(error.status);
  const questions = talk.questions.splice(0);
  talk.trouble = error.status === 401 && !isStopped ? null : { error, isStopped, question: questions[0] };
  if (error.status === 404) talk.session = undefined;
  desk.draft = [...questions.slice(mayRetry ? 1 : 0), desk.draft].filter(Boolean).join("\n");
  desk.open.view?.progress();
}
