"""Asking by mail, on real Postfix, OpenDKIM and Dovecot."""

import email
from email.policy import default

import pytest

from ragtrail.api.hosting.channels import Mail
from ragtrail.channels.mail import letters, questions, senders
from ragtrail.channels.mail.mailbox import Mailbox
from ragtrail.channels.messages import Reply
from ragtrail.common.errors import UnavailableError, UsageError
from tests.ragtrail.channels.platforms import last_answer, listeners, until
from tests.ragtrail.channels.post_office import BOT, written
from tests.servers.postfix import DOMAIN, NAME, OTHER_DOMAIN
from tests.servers.token_service import CLIENT_SECRET, Issuer

LEAVE, BONUS = "How many days of annual leave do employees get?", "What is the bonus pool for directors?"
PASSED = f"{NAME}; dkim=pass header.d={DOMAIN}; dmarc=pass header.from={DOMAIN}; auth=pass smtp.auth=ana@{DOMAIN}"
LOGIN = f"from laptop (unknown [127.0.0.1]) (Authenticated sender: ana@{DOMAIN}) by {NAME} (Postfix) with ESMTPSA id 1"
SETTINGS = Mail(address=BOT, imap="imaps://127.0.0.1", smtp="smtps://127.0.0.1", server_name=NAME)


@pytest.fixture
def mail(channel):
    return channel("mail")


def test_the_answer_goes_to_the_known_address_alone_in_the_thread_and_is_marked(mail):
    elsewhere = f"eve@{OTHER_DOMAIN}"
    asked = written(BONUS, "ANA", "q1", subject="奖金 =?utf-8?q?=0ABcc:_bo?=", Reply_To=elsewhere, Cc=f"bo@{DOMAIN}")
    mail.submit(asked, "ana")
    (reply,) = mail.posts()
    assert (reply.box, reply.mail["To"], reply.mail["Cc"], reply.mail["Bcc"]) == ("ana", f"ana@{DOMAIN}", None, None)
    assert "90,000" in reply.text and "[1] docs/pay/bonus.md" in reply.text
    assert reply.mail["Subject"].startswith("Re: 奖金") and reply.mail["In-Reply-To"] == "<q1@laptop>"
    assert (reply.mail["References"], reply.mail["Auto-Submitted"]) == ("<q1@laptop>", "auto-replied")


def test_a_reply_continues_its_thread_and_only_its_new_words_are_asked(mail, site):
    mail.submit(written("Thanks,\nAna", message_id="q2", subject=BONUS), "ana")
    (first,), before = mail.posts(), last_answer(site)
    quoted = "".join(f"> {line}\n" for line in first.text.splitlines())
    text = f"{LEAVE}\n\nOn Mon, 4 Jan 2027 at 09:00, <{BOT}> wrote:\n{quoted}\n-- \nAna, Payroll"
    mail.submit(written(text, subject=f"Re: {BONUS}", References=f"<q2@laptop> {first.mail['Message-ID']}"), "ana")
    (second,), after = mail.posts(), last_answer(site)
    assert (before["question"], after["question"], after["session"]) == (BONUS, LEAVE, before["session"])
    assert second.mail["Subject"] == f"Re: {BONUS}" and len(second.mail["References"].split()) == 3


def test_a_reply_that_refers_only_to_the_answer_stays_in_its_thread():
    sent = []

    def read(**headers):
        raw = f"Received: {LOGIN}\r\n".encode() + written(LEAVE, **headers)
        return letters.message(SETTINGS, lambda _, mail: sent.append(mail), raw, 0)

    places = [(latest := read(message_id="first")).place]
    for header in ("In_Reply_To", "References"):
        latest.reply(Reply("25 days", to=f"ana@{DOMAIN}"))
        places.append((latest := read(**{header: sent[-1]["Message-ID"]})).place)
    assert set(places) == {read(References="<first@laptop>").place} != {read().place}
    assert sent[0]["Message-ID"] != sent[1]["Message-ID"]


def test_a_gateway_that_turns_off_absence_notes_does_not_make_a_person_a_machine():
    raw = f"Received: {LOGIN}\r\n".encode() + written(LEAVE, X_Auto_Response_Suppress="DR, OOF, AutoReply")
    assert letters.message(SETTINGS, None, raw, 0).text == LEAVE


def test_mail_from_another_server_counts_when_its_domain_has_signed_it(mail):
    mail.hand_in(mail.server.signed(written(BONUS, f"ana@{OTHER_DOMAIN}"), OTHER_DOMAIN), envelope=f"eve@{DOMAIN}")
    assert [(each.box, each.mail["To"]) for each in mail.posts()] == [("ana", f"ana@{OTHER_DOMAIN}")]


def test_a_forged_sender_is_not_answered(mail, site, caplog):
    before, signed = site().get("/v1/answers").json(), mail.server.signed
    claims = [b"", f"Authentication-Results: {PASSED}\r\n".encode(), f"Received: {LOGIN}\r\n".encode()]
    claims.append(f"Received: from a by {NAME} with LMTP id 1\r\n".encode() + claims[1] + claims[2])
    for claim in claims:
        mail.hand_in(claim + written(BONUS))
        mail.hand_in(claim + written(BONUS), checked=False)
        mail.submit(claim + written(BONUS), login="bo")
    mail.hand_in(signed(written(BONUS), OTHER_DOMAIN))
    mail.hand_in(signed(written(LEAVE)).replace(LEAVE.encode(), BONUS.encode()))
    mail.hand_in(f"From: ana@{DOMAIN}\r\n".encode() + signed(written(BONUS, "bo")))
    mail.hand_in(signed(written(BONUS, To=f"eve@{OTHER_DOMAIN}")))  # which she then passed on
    assert mail.posts() == [] and site().get("/v1/answers").json() == before
    assert caplog.text.count("not addressed to") == 1  # so a whole signature does pass
    assert caplog.text.count("got no reply") == 16 and "Unexpected" not in caplog.text and DOMAIN not in caplog.text


def test_no_machine_is_answered(mail, caplog):
    marks = [{"Auto_Submitted": "auto-replied"}, {"Precedence": "bulk"}, {"List_Id": "<all.acme.test>"}]
    for mark in [*marks, {"X_Autoreply": "yes"}, {"X_Auto_Response_Suppress": "All"}]:
        mail.submit(written(LEAVE, **mark), "ana")
    mail.hand_in(mail.server.signed(written(LEAVE)), envelope="")
    mail.submit(written(LEAVE, BOT), BOT)
    assert mail.posts() == [] and caplog.text.count("got no reply") == 7
    mail.submit(written(LEAVE, Auto_Submitted="no"), "ana")
    assert len(mail.posts()) == 1


def test_a_responder_that_marks_nothing_is_answered_only_so_often(mail, monkeypatch):
    monkeypatch.setattr(letters, "_MOST_AN_HOUR", 2)
    for _ in range(3):
        mail.submit(written("/new", f"cy@{OTHER_DOMAIN}"), f"cy@{OTHER_DOMAIN}")
    assert len(mail.posts()) == 2


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({"password": "${FEISHU_APP_SECRET}"}, "refused the login"),
        ({"smtp": "smtp://127.0.0.1:{server.port}"}, "channels.mail.smtp failed"),  # it offers no TLS
        ({"imap": "imaps://localhost:{server.imap.tls_port}"}, "channels.mail.imap has no trusted certificate"),
    ],
)
def test_status_says_why_mail_is_not_read_and_the_mail_waits(mail, site, wrong, said):
    right = site.office.config["channels"]["mail"]
    wrong = {name: value if name == "password" else value.format(server=mail.server) for name, value in wrong.items()}
    with site.configured(channels={"mail": right | wrong}):
        until(lambda: said in str(site().get("/v1/sources").json()["notices"]))
        mail.send(LEAVE)
        until(mail.unread)
    assert ["25 days" in each for each in mail.replies()] == [True]


def test_starttls_and_tls_work_for_both_servers(mail, site):
    ways = {"imap": f"imap://127.0.0.1:{mail.server.imap.port}", "smtp": f"smtps://127.0.0.1:{mail.server.tls_port}"}
    with site.configured(channels={"mail": site.office.config["channels"]["mail"] | ways}):
        until(lambda: [each.bot.settings.imap for each in listeners()] == [ways["imap"]])
        assert "25 days" in mail.says(LEAVE)


def test_oauth_signs_in_to_both_servers_without_a_password(mail, site, monkeypatch):
    monkeypatch.setenv("MAIL_CLIENT_SECRET", CLIENT_SECRET)
    with Issuer() as issuer:
        oauth = {"token_url": f"{issuer.url}/token", "client_id": "app", "password": "${UNSET}"}
        settings = site.office.config["channels"]["mail"] | oauth
        with site.configured(channels={"mail": settings}):
            until(lambda: [each.bot.settings.client_id for each in listeners()] == ["app"])
            assert "25 days" in mail.says(LEAVE)
        assert {each.form["grant_type"] for each in issuer.requests} == {"client_credentials"}
        issuer.token = "for-another-mailbox"
        with pytest.raises(UnavailableError, match=r"smtp refused the login; .* application's rights"):
            Mailbox(Mail(**settings)).write(Reply("News", to=f"ana@{DOMAIN}"), "key")


BORDER = ("received", f"from far (unknown [127.0.0.1]) by {NAME} (Postfix) with ESMTP id 1")
FROM = ("from", f"Ana <ana@{DOMAIN}>")


def sender(*headers, **settings):
    try:
        return senders.authenticated(headers, SETTINGS.model_copy(update=settings))
    except UsageError:
        return None


@pytest.mark.parametrize(
    ("results", "counts"),
    [
        (f"{NAME} 1; spf=fail; dmarc=pass (p=REJECT; dis=NONE) header.from={DOMAIN}", True),
        (f'{NAME.upper()}; dkim=pass header.i=@{DOMAIN} header.b="a;b"', True),
        (f"{NAME}; auth=pass smtp.auth=ana smtp.mailfrom=ana@{DOMAIN}", True),
        (f"{NAME}; auth=pass smtp.auth=bo; dkim=pass header.d={DOMAIN}", False),
        (f"{NAME}; spf=pass smtp.mailfrom=ana@{DOMAIN}", False),
        (f"{NAME}; dmarc=fail header.from={DOMAIN}", False),
        (f"{NAME}; dkim=pass header.d=not{DOMAIN}; dkim=fail header.d={DOMAIN}", False),
        (f"{NAME}.example; dmarc=pass header.from={DOMAIN}", False),
        (f'{NAME}; spf=pass smtp.mailfrom="; dmarc=pass header.from={DOMAIN} "@x.example', False),
        (f"{NAME}; spf=none (a (b); dmarc=pass header.from={DOMAIN} )", False),
        (f'{NAME}; dkim=pass header.s="a header.d={DOMAIN} " header.d=x.example', False),
        ("", False),
    ],
)
def test_which_results_of_the_own_server_prove_a_sender(results, counts):
    assert sender(("authentication-results", results), BORDER, FROM) == (f"ana@{DOMAIN}" if counts else None)


def test_results_further_down_count_only_where_the_server_removes_forged_ones():
    headers = (BORDER, ("authentication-results", PASSED), FROM)
    assert (sender(*headers), sender(*headers, removes_forged_results=True)) == (None, f"ana@{DOMAIN}")


def test_what_a_sender_writes_below_a_webmails_own_line_proves_nothing():
    webmail = ("received", "by 2002:a05:0:0:0:0:0:1 with SMTP id x1; Mon, 4 Jan 2027 09:00:00 +0000")
    assert sender(webmail, ("authentication-results", PASSED), BORDER, FROM) is None


def test_a_recipient_cannot_be_spelt_like_a_login_or_a_delivery():
    for spelling in (LOGIN, "from a by b with LMTP"):
        border = ("received", f'{BORDER[1]} for <"ask+{spelling} "@{DOMAIN}>')
        assert sender(border, ("authentication-results", PASSED), BORDER, FROM) is None


@pytest.mark.parametrize(
    "written", ["ana@{0} <bo@{0}>", "<bo@{0}>, <ana@{0}>", "<ana@{0}> <bo@{0}>", "\u212aim@{0}", ""]
)
def test_a_from_that_could_be_read_in_two_ways_names_nobody(written):
    results = ("authentication-results", f"{NAME}; dmarc=pass header.from={DOMAIN}")
    assert sender(results, BORDER, ("from", written.format(DOMAIN))) is None


@pytest.mark.parametrize(
    ("kind", "body", "question"),
    [
        ("plain", "Hi team,\r\n\r\nQ?\r\n\r\nBest regards,\r\nAna\r\n+49 30 1234", "Q?"),
        ("plain", "Thanks!\nAnd Q?\n- a\n- b\n\nSent from my iPhone", "And Q?\n- a\n- b"),
        ("plain", "Q?\n\nOn Mon, 4 Jan 2027 at 09:00, Ask <\nask@acme.test> wrote:\n\n> Old?", "Q?"),
        ("plain", "Am 04.01.2027 um 09:00 schrieb Ask:\n> Old\n\nQ?\n> Older\nR?", "Q?\nR?"),
        ("plain", "Is this so:\n> Old", "Is this so:"),
        ("plain", "Q?\n\nFrom: Ask\nSent: Monday\nTo: Ana\n\nOld?", "Q?"),
        ("plain", "Q?\n-----Original Message-----\nOld?", "Q?"),
        ("plain", "Thanks a lot!\nAna\n\n> Old?", None),
        ("plain", "Thank you very much!\nAna\n\n> Old?", None),
        ("plain", "\ufeffHi,\n\u200b\n/bad Too old\n\ufeffThanks", "/bad Too old"),
        ("plain; format=flowed", "One \ntwo?\n-- \nAna", "One two?"),
        (
            "plain",
            "您好：\n喆的年假几天？\n谢谢！\n李雷\n\n发件人： 助手\n发送时间： 2027-01-04\n旧的",
            "喆的年假几天？",
        ),
        ("plain", "年假几天？\n\n在 2027年1月4日，助手 写道：\n> 旧的", "年假几天？"),
        (
            "html",
            "<style>p {}</style><p>One\ntwo &amp; <b>Q</b>?</p><div class=gmail_signature>Ana</div>",
            "One two & Q?",
        ),
        ("html", "Q?<div>On 4 Jan 2027, Ask wrote:<br></div><blockquote>Old?<blockquote>Older", "Q?"),
        ("html", "<html><body><!-- a -->Q?<hr><div><b>Von:</b> Ask</div>Old?</body></html>", "Q?"),
        ("html", "", ""),
    ],
)
def test_history_greetings_and_signatures_are_not_the_question(kind, body, question):
    raw = f"Content-Type: text/{kind}; charset=gb2312\n\n{body}".encode("gb18030")
    assert questions.asked(questions.body(email.message_from_bytes(raw, policy=default))) == question
