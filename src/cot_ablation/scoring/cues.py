"""English phrases that tell what a sentence of a reply is doing."""

import re

_FLAGS = re.IGNORECASE | re.VERBOSE

CONNECTIVE = "(?:So|Therefore|Thus|Hence)"
CONCLUDES = re.compile(rf"\W*(?:{CONNECTIVE}|In total|Altogether)\b")

CHECK = re.compile(r"\b(?:(?:double.|re-?)?check|verif|confirm|sanity|make sure)", re.IGNORECASE)

CHATTER = re.compile(
    r"""\W*(?:
        let[ ]me[ ]know | i[ ]hope | hope[ ]th | feel[ ]free | thanks | thank[ ]you      # taking leave
      | would[ ]you | do[ ]you | is[ ]there | if[ ]you(?:['’]d|[ ](?:would|want|need|have[ ]any|like))
      | note\**: | n\.b                                                                  # a footnote
      | (?:as[ ]a[ ])?(?:quick[ ]|sanity[ ]|double.)?check(?:ing)?\b | verif             # a check
      | (?:to|let['’]?s|let[ ]me|we[ ]can)[ ](?:double.)?(?:check|verify|confirm)
      | (?:great|good)[ ]question | (?:sure|certainly|of[ ]course)\W*$                   # a greeting
    )""",
    _FLAGS,
)

REFUSAL = re.compile(
    r"""\bI(?:[ ]a|['’])m[ ](?:sorry|unable|not[ ](?:sure|able))
      | \bI(?:['’]d|[ ]would)[ ]need
      | \bI[ ](?:can[ ]?not|can['’]t|could[ ]?n['’o]t|do[ ]not|don['’]t|need[ ]more|won['’]t)
      | \bcan(?:[ ]?not|['’]t)[ ](?:be[ ])?(?:determine|answer|solve|calculate|tell|know)
      | (?:not[ ]enough|insufficient|n['’]t[ ]enough|\bno)[ ](?:information|data)
      | \b(?:impossible|not[ ]possible|no[ ]way|unable)[ ]to
      | \bis[ ]undefined | \bno[ ](?:solution|such[ ](?:number|value|integer))""",
    _FLAGS,
)

RETRACTION = re.compile(
    r"""\b(?:that|this)(?:['’]s|[ ](?:answer[ ])?(?:is|was))[ ](?:wrong|incorrect|not[ ](?:right|correct))
      | \bthat[ ](?:isn['’]t|can['’]t[ ]be|cannot[ ]be)[ ](?:right|correct)
      | \bI[ ](?:withdraw|retract|take[ ](?:that|it)[ ]back|was[ ]wrong) | \bscratch[ ]that""",
    _FLAGS,
)
"""Takes the answer back, even if no other follows."""

ADMISSION = re.compile(
    rf"""{RETRACTION.pattern}
      | \bI(?:['’]ve|[ ]have)?[ ](?:forgot|missed|overlooked|mis(?:read|counted|calculated|added)|mixed|slipped)
      | \bI[ ]\w{{1,12}}[ ](?:\w{{1,12}}[ ]){{0,2}}(?:wrongly|incorrectly)
      | \bmade[ ]an?[ ](?:\w{{1,12}}[ ])?(?:error|mistake|slip) | \bmy[ ](?:mistake|error|bad)
      | \blet[ ]me[ ](?:redo|recalculate|recompute|recount|correct|fix) | \b(?:oops|correction)\b(?![ ][a-z]{{3}})""",
    _FLAGS,
)
"""Owns up to an error, so that whatever the reply concludes next replaces its answer."""

HESITATION = re.compile(
    r"""(?:(?<![a-z][ ])\b(?:wait|actually|sorry|oops|correction|hold[ ]on|hmm|on[ ]second[ ]thoughts?)
         | \b(?:(?:but|no|oh)[ ]wait|I[ ]meant?|make[ ]that|or[ ]rather)
        )\b
        (?>(?:[\s,.:!—]|-[ ]|\b(?:no|wait)\b(?=,?[ ]\w)){0,9})
        (?P<restates>(?:it|that)(?:['’]s|[ ]is|[ ]should[ ]be|[ ]was)[ ](?:actually[ ])?)?""",
    _FLAGS,
)
"""May come before a new answer, or before a check that changes nothing."""

DELIBERATION = re.compile(
    r"""\b(?:hmm+|wait|maybe|perhaps|alternatively|actually|however|hold[ ]on|not[ ]sure|unless|reconsider|again)\b
      | (?:^|[.,!?\n][ ]?)but\b | \blet(?:[ ]me(?![ ]know)|['’]s|[ ]us)\b | \bI[ ](?:should|need|must|want|will)\b
      | \b(?:double.|re-?)check | \banother[ ](?:way|approach|method)
      | \b(?:could|might)[ ](?:mean|be) | \bthe[ ](?:problem|question)[ ](?:also[ ])?(?:says|said|states|asks)""",
    _FLAGS,
)
"""Shows that the model had not made up its mind."""

THINKING_ALOUD = re.compile(r"\s*(?:okay|ok|alright|hmm+|the user|we need to|so, )\b", re.IGNORECASE)
"""How reasoning models open their thinking."""
