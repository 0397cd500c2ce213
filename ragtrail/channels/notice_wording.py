"""A notice for the doors that show only text, in the language of its question."""

from ragtrail.common.text.characters import is_chinese
from ragtrail.results.owners.notices import Notice

_PHRASES = {
    "changed": ("The answer that you got on {day} has changed.", "您在 {day} 得到的回答已有变化。"),
    "restored": ("The answer that you got on {day} holds again.", "您在 {day} 得到的回答重新有效。"),
    "answered": ("Your question of {day} now has an answer.", "您在 {day} 提出的问题现在有答案了。"),
    "approved": ("Your request of {day} was approved and carried out.", "您在 {day} 的请求已获批准并已执行。"),
    "rejected": ("Your request of {day} was rejected.", "您在 {day} 的请求已被拒绝。"),
    "failed": ("Your request of {day} was approved, but failed.", "您在 {day} 的请求已获批准，但执行失败。"),
    "unconfirmed": (
        "Your request of {day} was approved, but it is not known whether it took effect. A reviewer will check.",
        "您在 {day} 的请求已获批准，但尚不确定是否已生效，审核人会进行核实。",
    ),
    "question": ("You asked: {text}", "您的问题：{text}"),
    "old": ("You were told: {text}", "原来的回答：{text}"),
    "new": ("Now: {text}", "现在：{text}"),
    "gone": ("This has been taken out, or is no longer in use.", "这项内容已被删去或不再使用。"),
    "document": ("Source: {text}", "来源：{text}"),
    "by": ("By: {text}", "处理人：{text}"),
}


def lines(notice: Notice) -> list[str]:
    """The first is its headline."""
    chinese, asked = is_chinese(notice.question), notice.asked.astimezone()

    def say(phrase: str, **values: str | None) -> str:
        return _PHRASES[phrase][chinese].format(**values) if all(values.values()) else ""

    day = f"{asked.year}年{asked.month}月{asked.day}日" if chinese else f"{asked.day} {asked:%B %Y}"
    said = [say(notice.kind, day=day), say("question", text=notice.question)]
    if notice.kind == "changed":
        said += [say("old", text=notice.old), say("new", text=notice.new) or say("gone")]
    else:
        said += [notice.new or ""]
    said += [say("document", text=notice.display_document), say("by", text=notice.by_name)]
    return list(filter(None, said))
