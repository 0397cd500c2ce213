"""The few sentences that ragtrail itself says in an answer, in the language of the question."""

from ragtrail.common.text.characters import is_chinese
from ragtrail.common.text.scrubbed import ScrubbedText, trusted

_PHRASES = {
    "unsure": (
        "I found no answer that I am sure of in the documents that you may read.",
        "在您有权查阅的文档中，我没有找到有把握的答案。",
    ),
    "unfound": (
        "The language model found no answer in the passages that it was shown.",
        "语言模型没有在所给的段落中找到答案。",
    ),
    "likeliest": ("This is the closest text that I found:", "我找到的最接近的内容如下："),
    "stale": (
        "Note: {marks} may be out of date; its source has not synced as it should.",
        "注意：{marks} 可能已过时，其来源未按时同步。",
    ),
    "differs": (
        "Note: an earlier edition differs: {document} {mark}.",
        "注意：较早的版本与此不一致：{document} {mark}。",
    ),
    "differs_later": (
        "Note: a later edition or an amendment differs: {document} {mark}.",
        "注意：较新的版本或修订与此不一致：{document} {mark}。",
    ),
    "conflicts": (
        "Note: another document says otherwise than {mark}: {document} {other}.",
        "注意：另一份文档与 {mark} 的说法不一致：{document} {other}。",
    ),
    "ended": ("Note: {marks} says that it is no longer in force.", "注意：据其自身所述，{marks} 已不再有效。"),
    "to_come": ("Note: {marks} says that it is not in force yet.", "注意：据其自身所述，{marks} 尚未生效。"),
    "hidden": (
        "Note: personal details in {marks} are hidden. "
        "The operator, or someone with the pii-reader role, can reveal them.",
        "注意：{marks} 中的个人信息已隐藏，管理员或具有 pii-reader 角色的人可以查看。",
    ),
    "quoted": ("Note: this is quoted from the documents, because {why}.", "注意：以上内容直接摘自文档，因为{why}。"),
    "shortened": (
        "Note: part of this answer was left out, because it did not match the sources.",
        "注意：回答中有一部分与来源不符，已被略去。",
    ),
    "unwritten": ("Note: {why}.", "注意：{why}。"),
    "unavailable": ("the language model is unavailable", "语言模型暂不可用"),
    "budget": ("this month's token budget is spent", "本月的令牌预算已用完"),
    "limit": ("the language model did not finish within its limits", "语言模型未能在限额内完成"),
    "invalid": ("the language model gave no usable reply", "语言模型没有给出可用的回复"),
    "filtered": ("the provider's content filter stopped the language model", "服务商的内容过滤拦截了语言模型的回复"),
    "declined": ("the language model declined to answer", "语言模型拒绝作答"),
    "unsupported": ("the language model's answer did not match its sources", "语言模型的回答与来源不符"),
    "referred": (
        "A person needs to take this on. {person} and the admins can see your question in the review queue.",
        "此事需要人工处理。您的问题已进入审核队列，{person} 和管理员可以看到。",
    ),
    "referred_to_admins": (
        "A person needs to take this on. The admins can see your question in the review queue.",
        "此事需要人工处理。您的问题已进入审核队列，管理员可以看到。",
    ),
    "pending": (
        "This needs a person's approval, and waits in the review queue as {id}.",
        "此操作需要人工批准，已进入审核队列，编号 {id}。",
    ),
    "running": (
        "This was approved and started as {id}. Whether it took effect is not known yet, so it was not started again.",
        "此操作已获批准并已开始执行，编号 {id}。目前尚不知是否已生效，因此没有再次执行。",
    ),
    "unknown": (
        "This was approved and sent as {id}, but its outcome is unknown: it may have taken effect. "
        "It was not sent again, and waits in the review queue for a person to check.",
        "此操作已获批准并已发出，编号 {id}，但结果未知，可能已经生效。没有再次发出，现正在审核队列中等待人工核实。",
    ),
    "call_running": ("This request was approved, and is being carried out.", "此请求已获批准，正在执行。"),
    "call_done": ("This request was approved and carried out.", "此请求已获批准并已执行。"),
    "call_rejected": ("This request was rejected.", "此请求已被拒绝。"),
    "call_failed": ("This request was approved, but failed.", "此请求已获批准，但执行失败。"),
    "call_unknown": (
        "This request was approved, but it is not known whether it took effect. A reviewer will check.",
        "此请求已获批准，但尚不确定是否已生效，审核人会进行核实。",
    ),
    "call_lapsed": (
        "This request is no longer open: it has expired, or was removed.",
        "此请求已不在处理中：已过期或已被移除。",
    ),
    "done_before": (
        "Note: this was already done as {id}, and was not done again. "
        "To have it done once more, ask again and add: /repeat {id}",
        "注意：此操作此前已完成，编号 {id}，本次没有再次执行。如确需再执行一次，请重新提问并加上：/repeat {id}",
    ),
    "rejected_before": (
        "Note: a reviewer rejected this as {id}. To put it to review once more, ask again and add: /repeat {id}",
        "注意：此操作已被审核人驳回，编号 {id}。如需再次提交审核，请重新提问并加上：/repeat {id}",
    ),
    "may_repeat": (
        "Note: this may repeat your earlier call {id}, which has or may have taken effect. The approver is told so.",
        "注意：此操作可能与您此前的调用 {id} 重复，该调用已经或可能已经生效。审批人会看到这一提示。",
    ),
    "withheld": (
        "Note: these values may come from a document that not everyone may read: {values}\n"
        "An approver who may not read it can neither see nor approve them. To show them to all approvers, send: "
        "/share {id}",
        "注意：以下内容可能来自并非人人可查阅的文档：{values}\n"
        "无权查阅该文档的审批人看不到这些内容，也无法批准。如需向所有审批人公开，请发送：/share {id}",
    ),
    "shared": ("The approvers of {id} can now see all its values.", "{id} 的审批人现在可以看到其全部内容。"),
    "not_shared": ("You have no call {id} whose values you may share.", "您没有可公开其内容的调用 {id}。"),
    "failed": ("This could not be done; the trail shows why.", "此请求未能完成，原因见审计记录。"),
    "remembered": ("I will remember that.", "已记住。"),
}


def say(phrase: str, question: str, **values: ScrubbedText) -> ScrubbedText:
    return trusted(_PHRASES[phrase][is_chinese(question)].format(**values))
