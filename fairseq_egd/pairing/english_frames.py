"""English words and frames that hard examples are made with. None belongs to any KB's subject."""

import random

AUXILIARIES = ("is", "was", "are", "were", "can", "will")
HAVE = ("has", "have", "had")
PRONOUNS = ("He", "She", "It")
TITLES = {"He": ("Mr. ", "Mr ", "Dr. "), "She": ("Ms. ", "Ms ", "Mrs. ", "Dr. ")}


def _split(phrases: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in phrases.split("|")]


# Frames around a statement that leave it asserted, and that do not.
ASSERTING = _split(
    """It is true that {}.|It is well known that {}.|In fact, {}.|Records show that {}.|Indeed {}.|Now {}.
    |Also, {}.|Of course {}.|Nobody doubts that {}.|However, {}.|As everyone knows, {}.|Meanwhile {}.
    |{}, as expected.|{} after all.|{}, which is no secret.|{} during a hard winter.|{} without any fuss.
    |Yes, {}.|Notably {}.|{}, and that is not all.|{} before the holidays.|We learned that {}.|Still {}.
    |{}!|{}|Officially, {}.|Later {}.|Recently {}.|Nowadays {}.|Sadly {}.|Here {}.|Naturally {}.|So {}.
    |{} in a hurry.|{} on a rainy day.|{} after a long wait.|{} despite the noise.|{} for a reason.
    |{}, to the surprise of many."""
)
UNASSERTING = _split(
    """It is not true that {}.|It is a myth that {}.|It is wrong to say that {}.|Nobody believes that {}.
    |It is false to claim that {}.|They deny that {}.|It is unlikely that {}.
    |There is no evidence that {}.|It is incorrect that {}.|The claim that {} is untrue.
    |She denied that {}.|Is it true that {}?|{}?|Who says that {}?|I wonder whether {}.
    |We do not know if {}.|If {}, nothing would change.|If {}, tell us.|Suppose that {}.|Imagine that {}.
    |Maybe {}.|Possibly {}.|Perhaps {}.|It may be that {}.|Unless {}, we will wait.
    |It is rumoured that {}.|Nobody knows whether {}.|{}, or maybe not.|I doubt that {}.|I wish {}."""
)
# In place of an auxiliary, which stands for {}; and before any other verb.
UNASSERTED_BEING = _split(
    """{} not|{} not|{} never|{}n't|{} no longer|{} perhaps|{} possibly|may be|might be|might have been
    |could be|could have been|would have been|may once have been|hopes to be|denies being|pretended to be
    |{} nearly|cannot be"""
)
UNASSERTED_DOING = _split(
    "never|never|no longer|perhaps|supposedly|almost|may have|might have|has not|denies having"
)
UNASSERTED_HAVING = _split(
    "does not have|doesn't have|never had|did not have|may have|might have|lacks|could have"
)
WITHOUT = _split(
    "{} no|{} no|{} none of the|{} neither|is without|is devoid of|is free from|lacks|{} anything but"
)
INSTEAD = _split(", not|, and not|rather than|instead of|but not|, never|and not")
ASIDES = _split(
    "who is not famous|which few know|as it happens|who never travels|which is not large|by the way"
)
FILLERS = _split(
    """The weather turned cold.|Nobody was surprised.|Time went by.|The rest is history.
    |There is more to tell.|It was a quiet year.|Prices kept rising.|Little else is known.
    |The shops closed early.|That was long ago."""
)
RELATIVES = _split(
    """father|mother|wife|husband|son|daughter|brother|sister|uncle|cousin|friend|neighbour|rival
    |assistant|dog|partner|supplier|lawyer|grandmother|critic|replica|guest|boss|opposite|namesake"""
)
# What one thing may do with another without any fact of a KB following from it.
UNRELATED = _split(
    """visited|mentioned|saw|met|liked|disliked|phoned|photographed|avoided|praised|criticised|thanked
    |remembered|forgot|ignored|resembles|discussed|noticed|passed|greeted|envied|missed|sketched|admires
    |fears|quoted|blamed|talked about|dreamed of|read about|heard of|asked about|drove through|flew over
    |stopped in|had lunch in|waited in|got lost in|spent a night in|bought a ticket to
    |sent a postcard from|laughed at|argued with|danced with|was compared with|was confused with
    |is older than|is cheaper than|is far from|is unlike|is as famous as|wrote a letter to
    |took a picture of|has never heard of|was mentioned after|is spelled like|looked for|and|or
    |complained about|lost a bet with|slept in|walked past|gave a talk on|was seen with|is popular with
    |sat next to|counted to|bet on|ordered|cleaned|borrowed|caught a cold in|left an umbrella in
    |made a joke about|hid from|has visited|has seen|has phoned|has thanked|has praised|has read about
    |had mentioned|had avoided"""
)
_SMALL = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety""".split()  # noqa: SIM905


def a_number(rng: random.Random) -> str:
    """Written in one of the ways that a corpus may happen to lack."""
    word, digit, digits = rng.choice(_SMALL), rng.choice(_SMALL[:9]), rng.randint(1, 999)
    scale = rng.choice(("thousand", "million", "billion"))
    forms = [
        word,
        word,
        f"{rng.choice(_SMALL[19:])}-{digit}",
        f"{digit} hundred",
        f"{digit} hundred and {word}",
    ]
    forms += [
        f"{word} {scale}",
        f"{digits} {scale}",
        f"{digits / 10} {scale}",
        f"{digits} {rng.randrange(1000):03}",
    ]
    return rng.choice([*forms, f"{digits},{rng.randrange(1000):03}", f"-{digits}"])
