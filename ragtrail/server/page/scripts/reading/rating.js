// Rating an answer, and saying what was wrong with it.
import { send } from "../api.js";
import { announce, fill, h } from "../dom.js";
import { t } from "../language.js";
import { failure, iconButton } from "../parts.js";
import { correcting } from "./verified.js";

// The answers whose comment box is open. It stays so when the view is drawn again.
const commenting = new Set();

/** The two rating buttons, and the place below them where a comment is asked for. */
export function rating(me, record) {
  const [below, key] = [h("div.rating-below"), `${me.signed_in_as} ${record.id}`];
  const own = () => record.ratings?.find((each) => each.user === me.user)?.rating;
  const choose = (value) => (own() !== value ? rate(value) : value === "bad" && askForComment());
  const buttons = Object.entries({ good: t("Helpful"), bad: t("Not helpful") }).map(([value, label]) => {
    return iconButton(value, label, () => choose(value), { value, "aria-pressed": own() === value });
  });

  function askForComment() {
    if (!commenting.has(key)) fill(below, commentForm(record, comment));
    commenting.add(key);
    below.scrollIntoView({ block: "nearest" });
  }
  function closeWith(words) {
    commenting.delete(key);
    fill(below, words && h("p.muted", words));
  }
  async function rate(value, comment = "") {
    try {
      await send("POST", `answers/${encodeURIComponent(record.id)}/feedback`, { rating: value, comment });
    } catch (error) {
      return fill(below, below.querySelector("form"), failure(error)).scrollIntoView({ block: "nearest" });
    }
    record.ratings = [{ user: me.user, rating: value }];
    for (const each of buttons) each.setAttribute("aria-pressed", each.value === value);
    if (value === "bad" && !comment) askForComment();
    else closeWith(comment && t("Thank you. Your comment is saved."));
    announce(t("Your rating is saved."));
  }
  async function comment(text) {
    if (text) await rate("bad", text);
    else closeWith(t("Your rating is saved."));
    if (!commenting.has(key)) buttons[1].focus();
  }
  if (commenting.has(key)) fill(below, commentForm(record, comment));
  return [[buttons, correcting(me, record, below)], below];
}

function commentForm(record, save) {
  const label = t("What was wrong? (optional)");
  const input = h("input", { name: `comment-${record.id}`, placeholder: label, "aria-label": label, autocomplete: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    save(input.value.trim());
  };
  return h("form.row.comment", { onsubmit }, input, h("button", t("Send")));
}
