"""What column names and the lines above a table say, in English and Chinese."""

import re
import unicodedata
from dataclasses import dataclass

from engine.record import Provenance

# Each unit as a power of ten of the ampere or the nanotesla. Letter case is ignored: nobody logs megaamperes.
_AMPERE = "(?:[aа]|amps?|amp[eè]res?)(?:[ _]?dc)?|安|安培"
CURRENT_UNITS = {
    rf"(?!adc$)(?:dc )?(?:{_AMPERE})": 0,
    rf"(?:dc )?(?:[mм]|milli-?|毫)(?:{_AMPERE})": -3,
    rf"(?:dc )?(?:[kк]|kilo-?|千)(?:{_AMPERE})": 3,
    rf"(?:dc )?(?:u|μ|micro-?|微)(?:{_AMPERE})": -6,
}
FIELD_UNITS = {
    r"nt|nano-?teslas?|gammas?|γ|纳特(?:斯拉)?": 0,
    r"[uμ]t|micro-?teslas?|微特(?:斯拉)?": 3,
    r"pt": -3,
    r"mt": 6,
    r"t|teslas?": 9,
    r"mg|milligauss": 2,
    r"g|gauss": 5,
}
OTHER_UNITS = (
    r"[mkuμn]?v(?:dc)?|(?:milli|kilo)?volts?|[npcdh]a|[a-z]{4,5}amp(?:ere)?s?|counts?|cts|raw|adc|lsb|bits?|digits?|pu"
    r"|%|percent|pct|[mk]?(?:w|va|var|ah)|hz|ohms?|ω|db|°?c|°|deg|degc|degrees?|rad|arcmin|minutes|′|km|[毫千]?伏特?"
)
QUALIFIERS = r"dc|measured|modell?ed|simulated|observed|neutral|gic|avg|mean|index|[a-z]{0,2}\d+|实测|直流|中性点"
USUAL_WORDS = (
    r"current|val(?:ue)?|data|reading|signal|obs|meas(?:urement)?|sim|real|true|actual|total|net|sum|max|min|peak|average"
    r"|inst|smp|sample|clean|corrected|filtered|level|north|south|east|west|ground|earth|monitor|sensor|transformer|tx|xfmr"
    r"|point|wire|curr|strom"
)

CURRENT = re.compile(
    r"(?<![a-z])(?:gics?|i_?gic|neutral|strom|courant|(?:currents?|curr|str[öø]m|stroom|virta|corri?ente)(?![a-z]))"
    r"|\bток\b|current$|电流|電流|直流偏磁"
    r"|^(?:i|i[-_ ]?(?:n|dc|neut|\d+)|dc|amperage)$"
)
NOT_CURRENT = re.compile(
    r"time|date|device|(?<![a-z])(?:id|ac|no|qc|std|sd|temp|load|err)(?![a-z])|flag|quality|status|alarm|valid|batt"
    r"|supply|threshold|limit|provenance|source|units?$|voltage|temperature|时间|编号|状态|质量|标志|电池|负荷|交流"
)
ANY_VALUE = re.compile(r"(?:values?|val|readings?|data|measure(?:d|ment)s?|signal|wert|messwert|数值|值|测量值|数据)?")
_FIELD = (
    r"(?:b|mag|magnetic|field|magneticfield|geobfieldmeasure|地磁|磁场|地磁场)?(?:{})(?:comp|component|field|分量)?"
)
FIELDS = {
    "x": re.compile(_FIELD.format("x|north|northward|北向?|北向x|x北向|(?<=b)n")),
    "y": re.compile(_FIELD.format("y|east|eastward|东向?|东向y|y东向|(?<=b)e")),
    "z": re.compile(_FIELD.format("z|vertical|down|downward|垂直|垂向|垂直z|z垂直")),
    "h": re.compile(_FIELD.format("h|horizontal|水平")),
    "d": re.compile(r"d(?:分量)?|dec|declination|磁偏角"),
    "sym_h": re.compile(r"(?:1m)?symh(?:index|指数)?"),
}
SOLAR_WIND = re.compile(r"gs[em]|imf|speed|density|velocity", re.IGNORECASE)

TIME_PARTS = {
    "year": r"year|yr|yyyy|yy|年份?",
    "month": r"month|mon|mo|月份?",
    "doy": r"doy|ddd|dayofyear|dayno|yday|yearday|jday|julianday|年积日|积日",
    "day": r"day|dd|dy|日",
    "hour": r"hours?|hr|hh|小?时",
    "minute": r"minutes?|min|mn|mi|分钟?",
    "second": r"seconds?|secs?|ss|sc|sod|seconds?ofday|秒钟?",
    "millisecond": r"milliseconds?|millis|msec|ms|毫秒",
}
TIME_WORD = re.compile(r"time|date|epoch|stamp|clock|zeit|datum|时间|時間|日期|时刻|^(?:t|ts|utc?|gmt|lt|hhmm(?:ss)?)$")
ZONE_COLUMN = re.compile(r"(?:time)?zone|tz|(?:utc|gmt|tz)offset(?:h|hours)?|时区")
DEVICE = re.compile(
    r"device|sensor|station|site|monitor|channel|transformer|logger|(?<![a-z])(?:id|tag)$|设备|站|传感器|通道|测点"
)
STATED_UNIT = re.compile(
    r'(?:^\W*(?:(?:gic|current|data|value) )?units?|\bunits(?= ?[:=])|单位)\s*[:=,;\t]\W*([^\s,;")\]]+)', re.IGNORECASE
)
STATED_FILL = re.compile(
    r"(?:\b(?:missing|fill|no[ _]?data|invalid|bad)(?:[ _]?(?:values?|data|readings?))?|缺测值?|无效值)"
    r'(?: (?:is|are)(?: marked| given| written)?(?: as| by)?|\s*[:=,;\t为])[\s"]*'
    r"(-9{2,}(?:[.,]\d+)?|9{2,}[.,]9+|9{3,}|-\d{2,}(?:\.\d+)?)(?![\d%])",
    re.IGNORECASE,
)
# Letter case matters in a sentence: MA is also Massachusetts.
SCALED_AMPERES = re.compile(r"(?<![A-Za-z])(?:[mkuμ]A|(?i:(?:milli|kilo|micro)-?amp(?:ere)?s?))(?![A-Za-z])|[毫千微]安")
NOT_AMPERES = re.compile(
    r"\b(?:output|values?|readings?|data|signal|currents?|gic) (?:is |are )?in (m?v|(?:milli)?volts|(?:adc )?counts)\b"
    r"|\b((?:scal(?:e|ing)[ _]?factor|multiplier)\s*[:=,;\t]\s*(?!1(?:[.,]0*)?(?![\d.,eE]))\d[\d.eE-]*)",
    re.IGNORECASE,
)
# Larger than any GIC, and often logged beside it.
POWER_CURRENT = re.compile(r"^(?!.*(?:gic|neutral|中性点)).*(?:phase|\bline|相)")
BRACKETS = re.compile(r"[(\[{【]([^)\]}】]*)[)\]}】]")


def plain(text: str) -> str:
    """Lower case, with full-width letters and brackets made ordinary."""
    return unicodedata.normalize("NFKC", text).lower().strip()


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", plain(text))


def power_of(unit: str, units: dict[str, int]) -> int | None:
    unit = plain(unit).strip("()[]{}<> ")
    return next((power for pattern, power in units.items() if re.fullmatch(pattern, unit)), None)


def is_unit(word: str) -> bool:
    word = plain(word).strip("()[]{}<> ")
    known = power_of(word, CURRENT_UNITS) is not None or re.fullmatch(OTHER_UNITS, word)
    return bool(known or (len(word) > 1 and power_of(word, FIELD_UNITS) is not None))


@dataclass(frozen=True)
class Name:
    """A column's name taken apart: the words that say what it is, and whatever stands where a unit would."""

    words: str
    unit: str

    @classmethod
    def of(cls, name: str) -> "Name":
        name = plain(name[:200]).lstrip("#%' ").replace("sym/h", "symh")
        remarks = [word.strip() for remark in BRACKETS.findall(name) for word in re.split(r"[,;]", remark)]
        remarks = [re.sub(r"^(?:in |units? ?[:=] ?|单位:?)", "", remark) for remark in remarks]
        words, unit = _without_unit(BRACKETS.sub(" ", name).strip())
        remarks = [remark for remark in (*remarks, unit) if remark and not re.fullmatch(QUALIFIERS, remark)]
        # A factor such as "x10" or "0.1 A" changes the unit, so a name that holds one has no unit that is known.
        factor = re.search(
            r"(?:(?<![a-z])x|[×*/÷]) ?10+(?!\d)|(?<!\d)10+ ?[x×]|(?<![\d.])0\.0*1(?!\d)|1e-?\d|\(10+\)", name
        )
        known = [remark for remark in remarks if is_unit(remark)]
        return cls(words, factor[0] if factor else " ".join(dict.fromkeys(known or remarks)))

    @property
    def letters(self) -> str:
        return letters(self.words)

    @property
    def channel(self) -> str | None:
        """One of the record's channels, or h or d, which X and Y can be made from."""
        in_amperes = power_of(self.unit, CURRENT_UNITS) is not None
        field = next((name for name, pattern in FIELDS.items() if pattern.fullmatch(self.letters)), None)
        if field and not in_amperes:
            return field
        return "gic" if (in_amperes or CURRENT.search(self.words)) and not NOT_CURRENT.search(self.words) else None

    @property
    def unknown_ending(self) -> str:
        """The last word of "gic_furlongs", which stands where a unit would and may be one."""
        ending = re.search(r"(?:gic|current|value|neutral)[-_. ]([a-z]{2,}|[a-zà-ӿ]{2,3})$", self.words)
        return ending[1] if ending and not re.fullmatch(f"{QUALIFIERS}|{USUAL_WORDS}", ending[1]) else ""

    @property
    def time_part(self) -> str | None:
        return next((part for part, pattern in TIME_PARTS.items() if re.fullmatch(pattern, self.letters)), None)

    @property
    def is_time(self) -> bool:
        return bool(TIME_WORD.search(self.words) or self.time_part)


def _without_unit(name: str) -> tuple[str, str]:
    """Split "gic, mA", "gic/mA" and "gic in mA" whatever the unit, and "gic_mA" or "电流mA" where it is one."""
    if marked := re.fullmatch(r"(.+?)(?:\s*[,/]\s*|[ _]in[ _])(.+)", name):
        return (name, "") if TIME_WORD.search(name) or CURRENT.search(marked[2]) else (marked[1], marked[2])
    if rate := re.fullmatch(r"(.+?)[ _]([a-z]+[ _]per[ _].+)", name):
        return rate[1], rate[2]
    joined = r"(?:(?<=^i)|(?<=neutral)|(?<=value)|(?<=strom)|(?<=^idc))(?=[mkuμ]a$)"
    words = re.split(rf"[-_.:\s]+|(?<=gic)|(?<=current)(?!s)|(?<=[电電]流)|(?<=[值量])|{joined}", name)
    units = [word for word in words[1:] if word and is_unit(word)]
    units += words[:1] * bool(words[1:] and power_of(words[0], CURRENT_UNITS))
    if len(words) == 1 and is_unit(name) and name != "c":
        return "", name
    if not units:
        return name, ""
    # In "gic_a_ma" the A is a phase or a site.
    return " ".join(word for word in words if word and word not in units), min(units, key=lambda unit: unit == "a")


def provenance_in(text: str) -> Provenance | None:
    """Whether these words call the data simulated or modelled."""
    if re.search(r"(?<!not )(?:simulated|synthetic)|仿真|模拟值", text, re.IGNORECASE):
        return "simulated"
    return "modelled" if re.search(r"(?<!not )modell?ed|模型计算", text, re.IGNORECASE) else None


def unit_above(preamble: list[str]) -> str:
    """The unit of current that a title or a comment states, as in "Unit: mA" or "Neutral current (kA)".

    A looser mention, such as "4-20 mA", comes back with its context. That is no known unit, so the user is asked.
    """
    lines = [unicodedata.normalize("NFKC", line[:500]) for line in preamble]
    for line in lines:
        if (stated := STATED_UNIT.search(line)) and (is_unit(stated[1]) or not re.search(r"\d|单位", stated[0])):
            return stated[1].rstrip(".")
    for line in lines:
        if other := NOT_AMPERES.search(line):
            return other[1] or other[2]
        if mention := SCALED_AMPERES.search(line):
            before = line[: mention.start()]
            return (
                mention[0]
                if re.search(r"(?:\b(?:in|are|is) |[(\[:=,;] ?|[^\x00-\x7f])$", before)
                else before[-8:] + mention[0]
            )
    return ""
