import { signIn } from "../api.js";
import { fill, h } from "../dom.js";
import { tellOtherTabs } from "../identity.js";
import { t } from "../language.js";
import { failure, notice } from "../parts.js";

export function signInView({ linkIsRefused, hasExpired }, onSignedIn) {
  const refusal = () => notice("bad", t("That link or key is unknown, used or expired. Ask an admin for a new one."));
  const said = h("div", { role: "alert" }, linkIsRefused ? refusal() : hasExpired && notice("plain", t("Your sign-in has ended. Sign in again to go on.")));
  const input = h("input", { id: "token", type: "password", required: true, autocomplete: "current-password" });

  function onsubmit(event) {
    event.preventDefault();
    const token = input.value.split("#sign-in=").at(-1);
    const judged = (isAccepted) => {
      if (!isAccepted) return fill(said, refusal());
      tellOtherTabs();
      onSignedIn();
    };
    signIn(token).then(judged, (error) => fill(said, failure(error)));
  }
  return h(
    "form.card.stack.sign-in",
    { onsubmit },
    h("h1", t("Sign in")),
    h("p.muted", t("Open the personal link that you were sent, or paste it or your key here.")),
    said,
    h("label.field", t("Link or key"), input),
    h("button.primary", t("Sign in")),
    h("p.muted.fine", t("No link yet? Ask an admin, or whoever runs ragtrail for you.")),
  );
}
