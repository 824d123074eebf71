"""Sentences from which an extractor dropped a template: "It has an area of and a population of 7,412."

FEVER's dump and WikiExtractor leave no mark where one stood, so a hole shows only in the words around it. What the
templates held is nearly always an amount, a date or a name. Each pattern is one that whole sentences hardly ever have.
"""

import re

_MEASURE = (
    "area|length|height|width|depth|elevation|altitude|distance|diameter|radius|span|wingspan|weight|mass|volume|speed"
    "|capacity|population|density|temperature|total|cost|budget|maximum|minimum|size|range|surface|average|rainfall"
)
_DIRECTION = r"(?:to the )?(?:north|south|east|west)[-a-z]*|upstream|downstream|away"
_EXTENT = "long|wide|tall|high|deep|thick"
_IN_SIZE = "in (?:length|height|width|diameter|area|size)|above sea level"
_END = r"[,;]|\.$"
_COUNTS = "dozens|scores|tens|hundreds|thousands|millions|billions|years|decades|centuries|its|his|this"

_PATTERNS = (
    rf"(?:{_MEASURE}) of(?: about| around| approximately| over| only| up to)?"
    rf"(?:{_END}| \(| (?:and|or|of|in|at(?! least| most)|with|above|below|from|to|on|as|which|making|per)\b(?!-))",
    rf"(?:{_MEASURE}) (?:is|was)(?: about| around| approximately)?(?:\.$|,? (?:and|of which)\b)",
    r"^(?:At|With|In|On|From|Since|By|As of|Covering|Spanning|Measuring|Standing|Weighing|About),",
    r"(?:approximately|roughly|(?:more|less|fewer) than|as of|between)(?:\.$| (?:and|of) (?!within|among))",
    rf"(?:approximately|roughly|about|some) (?:(?:{_DIRECTION}) (?:of|from)|(?:{_EXTENT})(?:[,.]| and)|{_IN_SIZE})",
    rf"(?:is|was|lies|located|situated) (?:about|around|approximately|some|at|over)(?:\.$| (?:of|from|{_IN_SIZE})\b)",
    rf"(?:is|was|are|measures|stands|lies) (?:(?:{_EXTENT}),? and (?:{_EXTENT})|{_IN_SIZE})\b",
    rf"(?:It|which) (?:covers|weighs|spans|measures|occupies|encompasses)(?:{_END}| (?:and|of)\b)",
    rf"(?:has|had|have|contains) (?:about|approximately|around|roughly|nearly) (?!(?:{_COUNTS})\b)[a-z]+[^su\W]s\b",
    r"(?:located|situated|lies) from (?:the )?[A-Z]\w+(?:[,.]| and)|from to\b|\d+ to\.$",
    r"(?:born|died|founded|established|opened|built) (?:in|on)(?:\.$|, (?:and|when)\b)",
    rf"(?:(?:with|of|by|in|to|is|was) (?:the|an)(?:{_END})|^(?:The|An) (?:is|was) |(?:is|was) a\.$)",
)
_HOLE = re.compile(rf"\b(?:{'|'.join(_PATTERNS)})|(?<=[a-z] )[£€$](?:\.$| [a-z]+illion)")


def has_hole(sentence: str) -> bool:
    return bool(_HOLE.search(sentence))
