"""The wording that offers a contact, and the wording of a record. It reads scrubbed English and Simplified Chinese."""

import re


def _cues(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE | re.MULTILINE)


_PARTY = """customer|client|patient|candidate|applicant|tenant|guest|caller|complainant|claimant|witness|requester|buyer
          |seller|resident|passenger|pupil|student|debtor|subscriber|policyholder|victim|neighbou?r"""
_PARTY_ZH = """客户(?!服务) | 顾客 | 患者 | 候选人 | 应聘 | [租住][户客] | 业主 | [买卖]家 | 乘客 | 会员 | 对方
             | [伤死]者 | (?:申请|投诉|报修|当事|收[货件])人"""
_RELATIVE = """wife|husband|spouse|partner|mother|father|mum|mom|dad|parents?|guardian|son|daughter|brother|sister|niece
             |nephew|aunt|uncle|kin"""
_GUIDE = r"""\b(?:polic(?:y|ies)|handbook|guide(?:lines)?|manual|procedures?|faq|notice)\b
           | 制度 | 办法 | 手册 | 指南 | 流程 | 须知 | 通知 | 公告"""

#: A line that makes a form, a ticket or a letter of its section.
RECORD_LINE = _cues(
    rf"""^[-|>\ ]*(?:
          (?:{_PARTY}|{_PARTY_ZH}|employee|reporter|(?:reported|submitted)\ by|(?:\w+\ )?name|姓名|员工)
            (?:\ name|姓名|名称)?\ ?[:：|]\ ?<[A-Z]
        | (?:from|to|cc|[发寄]件人)[:：].*<EMAIL | (?:subject|priority|主题|优先级)[:：] | on\ .*\ wrote:
        | (?:ticket|case|工单)\ ?(?:id|no\.?|number|编?号)?[:：\#]
        | (?:dear|hi|hello)\ (?:\w+\.?\ )?<PERSON | 尊敬的<PERSON | .{{0,24}}[您你]好[：:，！!]?$
        | (?:\w+\ )?(?:regards|wishes|sincerely|faithfully|cheers|thanks|best),(?:$|\ <PERSON)
        | thank(?:s|\ you)\ for\b | 此致 | 顺[颂祝] )
       | <(?:DATE_OF_BIRTH|NATIONAL_ID|CN_ID|US_SSN|PASSPORT)_"""
)
RECORD_HEADING = _cues(
    rf"""\b(?:ticket|case|order|invoice|claim|complaint|incident|account)\W{{0,3}}(?:no\.?\ )?[a-z]*-?\d
       | \b(?:minutes|\w+\ notes|log$|transcript|to-do|leads|roster|attendees|résumé|resume|cv|curriculum\ vitae
             |next\ of\ kin|handover|feedback|queue|form$)\b
       | ^(?:re|fwd?|回复|转发)[:：] | \b(?:{_PARTY})(?:s$|\ (?:list|contact|record|detail|file|call)) | <PERSON
       | (?:工单|订单|案件)\W{{0,3}}[a-z]*-?\d | (?:{_PARTY_ZH})(?:$|[联信资])
       | (?:纪要|记录|名[单册]|简历|档案|登记表|反馈|跟进|交接)(?!管理) | 回访"""
)
#: An account of what happened, which makes a record of its whole paragraph.
ACCOUNT = _cues(
    r"""(?<!be\ )(?<!is\ )(?<!if\ )\b(?:called|rang|phoned|e-?mailed|wrote|said|asked|complained|spoke)\b
      | \bwe\ (?:\w+[^e]ed|met|saw)\b | 来电 | 表示"""
)
#: Signs of one particular case: the past, a day, a report, someone else. Rules are written in the timeless present.
CASE = _cues(
    rf"""\b(?:was|were|had|did|left|fell|took|went|came|got|sent|paid|ha(?:s|ve)\ (?:not\ )?(?:been|\w+ed|gone))\b
       | (?<!\bis\ )(?<!\bare\ )(?<!\bbe\ )(?<!\bnot\ )(?<!ly\ )\b\w{{2,}}[^e\W]ed\b
           (?=[.,]|\ (?:an?|the|at|in|on|for|near|about|out|up|that|to|with)\b)
       | \b(?:today|tonight|yesterday|tomorrow|overnight|(?:last|next|this)\ (?:week|night|morning|afternoon)
             |(?:by|until|since)\ \w+day|complaint|incident\ report|(?:the|this)\ (?:employee|worker|owner|family))\b
       | (?<!\ba\ )(?<!\ban\ )(?<!\bany\ )\b(?:{_PARTY})\b(?!\ (?:service|support|care))
       | 已 | [今昨明][日天早晚] | [上下]周 | 反映 | 要求 | 报告 | 用户 | 学生 | {_PARTY_ZH}"""
)
#: A state that any reader may be in.
READERS_STATE = _cues(r"\b(?:if|when)\ you(?:['’]re|\ are|\ get|\ have\ been)\ (\w+ed)\b")
#: Someone's own details.
PRIVATE = _cues(
    rf"""\b(?:(?-i:I)|me|my|he|she|{_RELATIVE}|lives|lived|resides)\b
       | \b(?:the|this|that|call|ring|phone|contact|e-?mail)\ (?:{_PARTY})\b
           (?!\ (?:service|support|care|success|help|relations))
       | \b(?:{_PARTY})(?:['’]s|\W{{1,3}}<|\ ?\|)
       | \b(?:home|personal|private)(?:\ (?:address|e-?mail|mobile|cell|phone|number)|\ ?[:|]) | \bat\ home\ (?:on|at)\b
       | \b(?:his|her|their)\ (?!(?:team|office|desk|at|on|by|via)\b) | \b(?:call|ring|phone)\ (?:\S+\ )?back\b
       | \b(?:says|wants|was|were)\b
       | \b(?:not|never|don['’]t)\ (?:call|ring|phone|contact|e-?mail|use|share|give)
       | 我(?![们司]) | 本人 | (?<!其)[他她] | {_PARTY_ZH} | 住址 | 家住 | 家庭 | 私人
       | 个人(?:手机|电话|邮箱) | 家[属长人] | 配偶 | 妻子 | 丈夫 | [父母]亲 | 爸 | 妈 | 监护人 | 紧急联[系络]人
       | 回[电拨访] | (?:勿|不要|不得)(?:拨打|联[系络]|外传)"""
)
#: The reader is told to get in touch, and a value follows.
INSTRUCTION = _cues(
    r"""(?: (?:^|[,;:—–(]|\b(?:please|should|must|can|may|to|or|and|so|then|just|always|first))\W{0,4}
            (?:call|ring|phone|dial|text|contact|e-?mail|message|write|reach|ask|tell|notify|inform|speak|talk|send
              |forward|submit|report|post|return|visit|go|come|book|get\ in\ touch)\b(?!\ ?[:|]|\ is\b)
          | \bbe\ (?:reached|contacted|sent|e-?mailed|directed|reported|addressed)\b
          | \b(?:by\ (?:calling|phoning|e-?mailing|contacting)|(?:point\ of|your)\ contact|go(?:es)?\ to)\b
          | 联[系络](?!人(?![事力])|[电方地]) | 拨打 | 致电 | [咨谘]询 | 洽 | [发寄]送?[至到给往]
          | 发送?邮件 | 提交[至到给] | 前往 | 请[找到向] )
        .*<"""
)
GUIDE = _cues(_GUIDE)
#: What shows that a text speaks to any of its readers, and is not someone's list of people to call.
GUIDANCE = _cues(
    rf"""\b(?:your|if\ you|you\ (?:can|may|must|should)|questions?|queries|help|staff|employees|anyone|as\ soon\ as\ you
           |officer|coordinator|administrator)\b | {_GUIDE}
       | 如[有需遇] | 疑问 | 员工 | [您你] | 负责人 | 专员 | 时[，,]"""
)
#: A text that has several of these speaks to its readers throughout.
READERS = _cues(r"\b(?:your?|staff|employees)\b | 员工 | [您你]")
#: A service, and then a value that is said to be its own.
SERVICE = _cues(
    r"""(?: \b(?:(?:help|hot)?line|(?:help|service)?desk|offices?|headquarters|reception|switchboard|team|department
               |(?:mail|in)box|support|security|cent(?:re|er)|services?|program(?:me)?|questions|[ei]nquiries)\b
          | [热专]线 | 总[机部] | (?:服务|前)台 | 客服 | 值班 | 中心 | 部 | 办公 | 公司地址
          | (?:举报|投诉|服务|公共)(?=电话|[邮信]箱) )
        (?:[^<]{0,80}(?:[:：(（|—–为是于话箱址]|\b(?:is|are|on|at)\b))? \W{0,4}<"""
)
#: A place of the organisation's own.
PREMISES = _cues(
    r"""\b(?:offices?|branch(?:es)?|headquarters|sites|locations|campus|warehouse|depot|factory|plant|stores?|venue|reception
           |car\ park|parking|find\ us|directions|visit(?:ing)?\ us|we\ are|our\ address|ltd|inc|llc|plc|gmbh)\b
      | 办公 | 公司 | 总部 | 分[行部店] | 门店 | 仓库 | 工厂 | 园区 | (?:培训|会议|活动)地点"""
)
CONTACT_LABEL = _cues(r"\W*(?:contact(?:\ person)?|联[系络]人)[:：]")
#: A heading of the organisation's own contacts, and one that a CV or a form has too.
OWN_CONTACTS = _cues(r"\b(?:contact\ us|help|useful\ (?:numbers|contacts))\b | 联[系络]我们 | 常用电话")
ANY_CONTACTS = _cues(r"\bcontacts?\b | 联[系络]方式")
#: What introduces a list of ways to get in touch.
WAYS = _cues(r"\byou\ (?:can|may|should)\b | 可(?:以|通过)")
WHOM_TO_ASK = _cues(r"\bwhom?\ (?:to|do\ i|should\ i|can\ i)\ (?:call|contact|ask) | (?:找|联[系络])谁")
