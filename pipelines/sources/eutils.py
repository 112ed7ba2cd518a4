"""NCBI's E-utilities, through Biopython's Entrez, which also keeps to the rate limit."""

import os
import socket
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from Bio import Entrez
from lxml import etree

from pipelines.errors import InputError
from pipelines.sources.downloads import TIMEOUT_SECONDS, TransientError, with_retries
from pipelines.sources.xml_stream import Element, parse_xml, text_of

EUTILS = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
API_KEY_VARIABLE = "NCBI_API_KEY"
URL_VARIABLE = "JRE_EUTILS_URL"
MAX_RECORDS = 2_000_000
IDS_PER_REQUEST = 200
_MAX_HITS_PER_SEARCH = 9_999
_MAX_REPLY_BYTES = 256 * 2**20
_FIRST_DAY = date(1700, 1, 1)


@dataclass(frozen=True)
class Eutils:
    email: str | None = field(default=None, repr=False)

    def search(self, query: str) -> list[int]:
        """Every PMID that matches. A search gives 9,999 at most, so larger ones are split by date."""
        for _ in range(2):  # PubMed may change between the count and the last slice
            count, pmids = self._search(query)
            if count > MAX_RECORDS:
                raise InputError(f"{count:,} hits are over the limit of {MAX_RECORDS:,}: use jre sync")
            if count > len(pmids):
                last_day = date.today() + timedelta(days=800)
                pmids = set(self._search_days(query, _FIRST_DAY, last_day, ("edat", "pdat")))
            if len(pmids) >= count:
                return sorted(pmids)
        raise InputError(f"PubMed counts {count:,} hits, but its searches by date gave {len(pmids):,}")

    def _search_days(
        self, query: str, first: date, last: date, date_fields: tuple[str, ...]
    ) -> Iterator[int]:
        days = {"mindate": f"{first:%Y/%m/%d}", "maxdate": f"{last:%Y/%m/%d}"}
        count, pmids = self._search(query, datetype=date_fields[0], **days)
        if count <= len(pmids):
            yield from pmids
        elif first < last:
            middle = first + (last - first) // 2
            yield from self._search_days(query, first, middle, date_fields)
            yield from self._search_days(query, middle + timedelta(days=1), last, date_fields)
        elif date_fields[1:]:  # bulk loads share one entry date, so another date must part them
            one_day = f"({query}) AND {days['mindate']}[{date_fields[0]}]"
            yield from self._search_days(
                one_day, _FIRST_DAY, date.today() + timedelta(days=800), date_fields[1:]
            )
        else:
            raise InputError(f"{count:,} hits share their dates, and a search gives 9,999: narrow the query")

    def _search(self, query: str, **limits: str) -> tuple[int, set[int]]:
        def attempt() -> tuple[int, set[int]]:
            reply = self._request(
                "esearch", "eSearchResult", term=query, retmax=_MAX_HITS_PER_SEARCH, **limits
            )
            count, pmids = reply.findtext("Count") or "", {text_of(e) for e in reply.iterfind("IdList/Id")}
            if not all(map(str.isdecimal, [count, *pmids])) or len(pmids) < min(
                int(count), _MAX_HITS_PER_SEARCH
            ):
                raise TransientError("ESearch gave an incomplete list")
            return int(count), set(map(int, pmids))

        return with_retries(attempt)

    def fetch(self, pmids: Sequence[int]) -> list[Element]:
        """The records that come back. PubMed leaves out those that it doesn't have."""
        reply = with_retries(
            lambda: self._request("efetch", "PubmedArticleSet", id=list(pmids), retmode="xml")
        )
        return list(reply.iterchildren("PubmedArticle", "PubmedBookArticle"))

    def _request(self, service: str, root_tag: str, **parameters: Any) -> Element:
        key = os.environ.get(API_KEY_VARIABLE, "").strip() or None
        parameters |= {"db": "pubmed", "tool": "jre", "email": self.email, "api_key": key}
        url = f"{os.environ.get(URL_VARIABLE, EUTILS).rstrip('/')}/{service}.fcgi"
        # Entrez retries only the opening of a request, and has no time-out of its own.
        Entrez.max_tries = 1
        socket.setdefaulttimeout(TIMEOUT_SECONDS)
        with warnings.catch_warnings(action="ignore"):
            request = Entrez._build_request(url, parameters, post=True)  # POST keeps the key out of URLs
        with Entrez._open(request) as handle:
            content = getattr(handle, "buffer", handle).read(_MAX_REPLY_BYTES)
        try:
            reply = parse_xml(content)
        except etree.XMLSyntaxError:
            raise TransientError(f"the {service} reply was cut off or not XML") from None
        if reply.tag != root_tag or reply.find("ERROR") is not None:
            message = (
                " ".join(text_of(reply.find(".//ERROR")).split())
                or f"<{reply.tag!s}> in place of <{root_tag}>"
            )
            for secret in filter(None, (key, self.email)):
                message = message.replace(secret, "…")
            raise TransientError(f"{service} answered: {message[:200]}")
        return reply
