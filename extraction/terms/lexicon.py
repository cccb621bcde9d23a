"""The closed word classes and the word lists that the rules use."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("a an the")
# A phrase that opens with one of these points at something in the text, and names no concept.
POINTERS = _words(
    "this these that those our my your his her its their such another other each every both all any no some "
    "many most several either neither one two three four"
)
PRONOUNS = _words("it we i you he she they there here which who what whose them us him")
PREPOSITIONS = _words(
    "of in on at by for from to with without within between among over under into onto through about as "
    "across along around against during per than via upon toward towards after before"
)
CONJUNCTIONS = _words("and or but nor")
SUBORDINATORS = _words(
    "if when whenever where whereas while because since although though unless whether so that iff provided"
)
AUXILIARIES = _words(
    "is are was were be been being has have had do does did can could may might must shall should will would"
)
ADVERBS = _words(
    "also often usually sometimes generally commonly then thus therefore hence however now not simply just "
    "formally typically always still again here moreover furthermore only"
)
CLOSED_CLASSES = {
    "ADV": ADVERBS,
    "SCONJ": SUBORDINATORS,
    "DET": ARTICLES | (POINTERS - {"that"}),
    "PRON": PRONOUNS,
    "ADP": PREPOSITIONS,
    "CCONJ": CONJUNCTIONS,
    "AUX": AUXILIARIES,
}

DEFINING_VERBS = _words(
    "is are denotes denote refers refer means stands represents represent indicates indicate designates "
    "signifies describes specifies corresponds consists"
)
# Each is too rare to be learned on its own, so the CRF takes them for one verb.
NAMING_LEMMAS = _words("denote refer mean stand represent indicate designate signify")
# A clause that opens so assumes or concludes something.
ARGUING = _words(
    "if when whenever where because since although though unless whether so that then thus therefore hence "
    "suppose assume consequently however but clearly now"
)
REPORTING = _words("note notice observe recall say see show mean assume suppose so such")
# Words of the argument, not of the field: a subject with one of them is no term.
DISCOURSE = _words(
    "advantage aim alternative answer approach article aspect assumption author benefit case challenge "
    "chapter choice conclusion consequence contribution difference difficulty disadvantage drawback example "
    "exception fact fig. figure focus following former goal idea issue key last latter main motivation next "
    "objective only other paper possibility problem proof purpose question reason remainder rest result "
    "results resulting same section situation solution step study table task thing trick way work above "
    "first second third final previous input output value definition features"
)
# Before the noun of a predicate, they make it a judgement.
JUDGEMENTS = _words(
    "good bad better best worse poor great important interesting useful crucial key major main essential "
    "difficult hard easy challenging popular promising reasonable convenient powerful serious significant "
    "obvious nice very rather quite more most less same only first last next following active well-known"
)
# As the noun of a predicate, they say where a thing belongs in the argument and not what it is.
EMPTY_GENERA = _words(
    "bit case choice consequence example exception instance issue lot matter reason result same step subject "
    "topic candidate basis fit"
)
# They stand before a term that is mentioned as a word.
MENTIONS = _words("term word phrase name notion concept so-called")
SIGNAL_SUFFIXES = ("ion", "ity", "tor", "ics", "ment", "ive", "ic")
