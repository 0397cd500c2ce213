"""A source's policy on personal data."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, StringConstraints, model_validator

from catalog.settings.base import Pattern, Section, Words, suggestion

PII_TYPES = (
    "PERSON",
    "EMAIL_ADDRESS",
    "PHONE_NUMBER",
    "CREDIT_CARD",
    "IBAN_CODE",
    "US_SSN",
    "CN_ID",
    "NATIONAL_ID",
    "PASSPORT",
    "BANK_ACCOUNT",
    "DATE_OF_BIRTH",
    "LOCATION",
    "IP_ADDRESS",
    "SECRET",
)
#: The further types that Presidio has a recogniser for. Listed here, because asking Presidio takes most of a second.
OPTIONAL_TYPES = """
    ABA_ROUTING_NUMBER AU_ABN AU_ACN AU_MEDICARE AU_TFN CA_POSTAL_CODE CA_SIN CRYPTO DATE_TIME DE_BSNR
    DE_FUEHRERSCHEIN DE_HANDELSREGISTER DE_HEALTH_INSURANCE DE_ID_CARD DE_KFZ DE_LANR DE_PASSPORT DE_PLZ
    DE_SOCIAL_SECURITY DE_TAX_ID DE_TAX_NUMBER DE_VAT_ID ES_NIE ES_NIF ES_PASSPORT FI_PERSONAL_IDENTITY_CODE
    IN_AADHAAR IN_GSTIN IN_PAN IN_PASSPORT IN_VEHICLE_REGISTRATION IN_VOTER IT_DRIVER_LICENSE IT_FISCAL_CODE
    IT_IDENTITY_CARD IT_PASSPORT IT_VAT_CODE KR_BRN KR_DRIVER_LICENSE KR_FRN KR_PASSPORT KR_RRN MAC_ADDRESS
    MEDICAL_LICENSE NG_NIN NG_VEHICLE_REGISTRATION PH_PASSPORT PH_TIN PH_UMID PL_PESEL SE_ORGANISATIONSNUMMER
    SE_PERSONNUMMER SG_NRIC_FIN SG_UEN TH_TNIN TR_LICENSE_PLATE TR_NATIONAL_ID UK_DRIVING_LICENCE UK_NHS UK_NINO
    UK_PASSPORT UK_POSTCODE UK_VEHICLE_REGISTRATION URL US_BANK_NUMBER US_CLAIM_NUMBER US_DRIVER_LICENSE
    US_HEALTH_INSURANCE_MEMBER_ID US_ITIN US_MBI US_NPI US_PASSPORT US_PRESCRIPTION_NUMBER
    US_PRIOR_AUTHORIZATION_NUMBER US_PROVIDER_TAX_ID US_REFERRAL_NUMBER UUID ZA_COMPANY_REGISTRATION
    ZA_DRIVER_LICENSE ZA_ID_NUMBER ZA_INCOME_TAX_NUMBER ZA_LICENSE_PLATE ZA_MOBILE_NUMBER ZA_PASSPORT
    ZA_TELEPHONE_NUMBER ZA_TRAFFIC_REGISTER_NUMBER ZA_VAT_NUMBER
""".split()  # noqa: SIM905


def _optional_types(names: tuple[str, ...]) -> tuple[str, ...]:
    """In one order, and without the types that are always found: neither may change the policy's key."""
    for name in names:
        if name not in (*OPTIONAL_TYPES, *PII_TYPES):
            raise ValueError(f"no recogniser finds '{name}'{suggestion(name.upper(), OPTIONAL_TYPES)}")
    return tuple(sorted(set(names) - set(PII_TYPES)))


def _expression(pattern: str) -> str:
    if re.match(pattern, ""):
        raise ValueError("the pattern matches empty text; make it require at least one character")
    return pattern


_TypeName = Annotated[str, StringConstraints(pattern=r"^[A-Z][A-Z0-9_]*$")]


class PiiPolicy(Section):
    keep: Words = ()
    show: Words = ("PERSON",)
    show_contacts: bool | None = None  # unless set, a source that shows nothing shows no contacts either
    allow: Words = ()
    detect: Annotated[Words, AfterValidator(_optional_types)] = ()
    patterns: dict[_TypeName, Annotated[Pattern, AfterValidator(_expression)]] = {}

    @model_validator(mode="after")
    def _known_types(self) -> Self:
        known = [*self.types, "all"]
        for name in (*self.keep, *self.show):
            if name not in known and name in OPTIONAL_TYPES:
                raise ValueError(f"'{name}' is not looked for; add it to `detect`")
            if name not in known:
                raise ValueError(f"unknown type '{name}'{suggestion(name.upper(), known)}")
        return self

    @property
    def types(self) -> tuple[str, ...]:
        """Every type that is found under this policy."""
        return (*PII_TYPES, *self.detect, *self.patterns)

    def keeps(self, kind: str) -> bool:
        return kind in self.keep or "all" in self.keep

    def shows(self, kind: str) -> bool:
        return kind in self.show or "all" in self.show

    @property
    def shows_contacts(self) -> bool:
        return bool(self.show) if self.show_contacts is None else self.show_contacts
