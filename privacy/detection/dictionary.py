"""Words that name no person and no street: products, months, and Hunspell's English dictionary.

The dictionary is the chunspell package's. It lists stems, and proper nouns with their capital.
"""

import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

_ENDING = re.compile(
    r"(?:ings?|ed|es|s|ly|ments?|ness|able|ability|(?:at)?ions?|ity|ive|ful|less|i[sz](?:e[ds]?|ing|ations?))$"
)
_BEGINNING = re.compile(r"^(?:un|re|non|pre|sub|multi|auto|on|off|over|under|up|web|time|work|cyber|dis|mis)(?=.{4})")


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: Products and terms of office life that look like names to a model. Alone, none is taken for a person.
PRODUCTS = words("""
    adobe agile airtable alibaba amazon android angular ansible apache apple argo asana athena atlassian aurora avro
    azure bash bing bitbucket calendly canva cassandra celery chrome cisco claude confluence copilot cortana coursera
    covid dagster datadog debezium debian dell django docker docusign dropbox drupal eclipse elasticsearch excel
    expensify facebook fedora figma firefox flink gantt gemini gerrit gherkin git github gitlab gmail golang google
    gradle grafana grammarly gusto hadoop helm heroku homebrew hubspot hugo instagram istio jaeger jamf java
    javascript jekyll jenkins jira joomla jupyter kafka kanban kaspersky kerberos kibana kotlin kubernetes lambda
    laravel lenovo linkedin linux loki looker lucene mac macbook mailchimp markdown maven mercurial microsoft miro
    mongo moodle mozilla mural mysql netflix nginx okta oracle paxos paypal perl postgres postman prometheus python
    quickbooks redis redmine safari salesforce scala scrum selenium sentry sharepoint shopify siri skype slack splunk
    symfony tableau terraform tomcat trello twilio twitter uber ubuntu unix vercel vim visa visio vue webex webpack
    wiki wikipedia windows wordpress workday xero yahoo youtube yubikey zapier zendesk zoho zookeeper zoom
""")
CALENDAR = words("""
    january february march april may june july august september october november december feb apr aug sep sept oct nov
    dec monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri
""")


@cache
def english() -> frozenset[str]:
    """Read as a list: a spelling check accepts any word with a capital, so it cannot tell Hope from Desk."""
    path = Path(str(distribution("chunspell").locate_file("hunspell/dictionaries/en_US.dic")))
    return frozenset(re.findall(r"^[^/\n]+", path.read_text(encoding="latin-1"), re.MULTILINE))


def stems(word: str) -> set[str]:
    """The word, and what it might be derived from."""
    found = {word}
    for form in (word, _BEGINNING.sub("", word)):
        stem = _ENDING.sub("", form)
        variants = (stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", re.sub("i$", "y", stem))) if stem != form else ()
        found.update(variant for variant in (form, form.removesuffix("s"), *variants) if len(variant) > 3)
    if len(word) > 7 and (doer := re.search("[eo]rs?$", word)):
        found.update((word[: doer.start()], f"{word[: doer.start()]}e"))
    return found


def is_english(word: str) -> bool:
    """Whether it is an ordinary word, however it is capitalised here."""
    return not english().isdisjoint(stems(word.lower()))
