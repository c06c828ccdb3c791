"""Prompts in the forms in which people store them. The cases are model-written."""

import json

import pytest

PAIRS = [
    ("Mira has 20 plums and picks 7. How many has she?", "She has 20 + 7 = 27 plums. The answer is 27."),
    ("A café has 6 trays of 4 buns. How many buns?", "There are 6 x 4 = 24 buns. The answer is 24."),
]
CUE = "Let's think step by step"


def laid_out(form, between="\n\n"):
    return between.join(form.format(q=question, a=answer, n=n) for n, (question, answer) in enumerate(PAIRS, 1))


CLEAN = laid_out("Q: {q}\nA: {a}") + "\n"


@pytest.fixture
def sent(study, server):
    """What the server gets under CoT for a prompt file."""

    def sent(content, name="own.txt", **model):
        study.write(f"prompts/{name}", content)
        study.configure(items=1, dataset={"prompts": name}, **model)
        study.record().assert_outcomes(passed=1)
        return server.calls[-1]

    return sent


def turns(call):
    return [turn["content"] for turn in call.body["messages"]]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n"),
        f"\n\n{CLEAN}\n\n",
        CLEAN + "\nQ: {question}\nA:",
        CLEAN + f"\nQ: {{{{ input }}}}\nA: {CUE}.",
        CLEAN.replace("é", "e\u0301"),
        f"DO NOT TRAIN ON THIS. canary GUID 0000\n-----\n{CLEAN}",
        CLEAN.replace("Q:", '# METADATA: {"id": 1}\nQ:'),
    ],
    ids=range(11),
)
def test_a_prompt_file_gives_the_same_prompts_however_it_was_saved(show, saved):
    clean = show(CLEAN)
    assert clean[0] == 0
    assert show(saved) == clean


TEXTS = {
    "no blank lines": (laid_out("Q: {q}\nA: {a}", "\n"), "\nQ: {q}\nA:"),
    "an instruction": ("Task: do sums.\n\n" + laid_out("Question: {q}\nAnswer: {a}"), "\n\nQuestion: {q}\nAnswer:"),
    "bold": (
        laid_out("**Problem:** {q}\n\n**Solution:** {a}", "\n\n---\n\n"),
        "\n\n---\n\n**Problem:** {q}\n\n**Solution:**",
    ),
    "headings": (laid_out("### Question\n{q}\n\n### Answer\n{a}"), "\n\n### Question\n{q}\n\n### Answer\n"),
    "numbered": (laid_out("Problem {n}: {q}\nSolution {n}: {a}"), "\n\nProblem 3: {q}\nSolution 3:"),
    "examples": (laid_out("Example {n}:\nInput: {q}\nOutput: {a}"), "\n\nExample 3:\nInput: {q}\nOutput:"),
    "french": (laid_out("Énoncé : {q}\nRéponse détaillée : {a}"), "\n\nÉnoncé : {q}\nRéponse détaillée :"),
    "chinese": (laid_out("问题：{q}\n解答：{a}"), "\n\n问题：{q}\n解答："),
    "no answer label": (laid_out("Question: {q}\n{a}"), "\n\nQuestion: {q}\n"),
}


@pytest.mark.parametrize("form", TEXTS)
def test_any_consistent_labels_are_read_and_sent_as_written(sent, form):
    text, next_question = TEXTS[form]
    question = turns(sent(text, "own.md"))[-1]
    assert sent(text, "own.md", api="completions").prompt == text + next_question.format(q=question)
    assert [turn.rpartition("\n\n")[2] for turn in turns(sent(text, "own.md", temperature=1))[:4]] == [
        *PAIRS[0],
        *PAIRS[1],
    ]


def test_a_cue_line_opens_the_answer(sent):
    assert turns(sent(laid_out(f"Question: {{q}}\n{CUE}\n{{a}}")))[:2] == [PAIRS[0][0], f"{CUE}\n{PAIRS[0][1]}"]


@pytest.mark.parametrize("step", ["Q1. What is given?\nSome numbers.", "Q1: What is given?\nA1: Some numbers."])
def test_numbered_sub_questions_belong_to_the_rationale(sent, step):
    call = sent(laid_out(f"Q: {{q}}\nA: We ask in turn:\n{step}\n{{a}}"))
    assert turns(call)[1::2] == [f"We ask in turn:\n{step}\n{answer}" for _, answer in PAIRS]


@pytest.mark.parametrize("api", ["chat", "completions"])
@pytest.mark.parametrize("opening", ["", "Context: "])
def test_an_item_gets_the_label_of_its_context_and_show_says_so(study, server, api, opening):
    study.write("prompts/own.txt", laid_out("Context: Tale {n}.\nQuestion: {q}\nAnswer: {a}"))
    study.configure(
        items=1, dataset={"prompts": "own.txt", "template": f"{opening}A crate.\nQuestion: {{question}}"}, api=api
    )
    shown = study.command("show", "sums", "chain_of_thought", "--model", "m")[1]
    terminal = study.record().text
    [call] = server.calls
    assert (call.prompt.count("Context: "), call.prompt.count("Context: A crate.\nQuestion: Crate")) == (3, 1)
    assert call.body.get("stop") == (["\n\nContext:"] if api == "completions" else None)
    assert ("\nContext: {question}" in shown, "no item does" in terminal) == (not opening, False)


def test_a_sentence_that_opens_every_exemplar_and_no_item_is_named(study):
    lead_in = "Is the sum below small?"
    leaked = "Crate 0 holds 0 pears and gets 7 more. How many now?"
    study.write("prompts/own.txt", laid_out(f"Q: {lead_in} {{q}}\nA: {{a}}") + f"\n\nQ: {lead_in} “{leaked}”\nA: 7.")
    notes = []
    for template in ("{question}", f'{lead_in} "{{question}}"'):
        study.configure(dataset={"prompts": "own.txt", "template": template})
        study.record()
        notes.append(" ".join(study.out.results["notes"]))
    assert [(lead_in + "', and no item" in each, "Left out 1 of" in each) for each in notes] == [
        (True, True),
        (False, True),
    ]


def test_json_is_known_without_its_suffix(sent):
    records = [{"question": question, "answer": answer} for question, answer in PAIRS]
    assert turns(sent(json.dumps(records), name="sums_k=2"))[:2] == list(PAIRS[0])


def test_options_and_context_belong_to_the_question(sent):
    text = laid_out("Context: A tale.\nQ: {q}\nOptions:\nA: one\nB: two\nReasoning: {a}\nAnswer: B")
    question, answer, *_ = turns(sent(text))
    assert question == f"Context: A tale.\nQ: {PAIRS[0][0]}\nOptions:\nA: one\nB: two"
    assert answer == f"{PAIRS[0][1]}\nAnswer: B"


def split(answer):
    rationale, _, final = answer.partition(" The answer is ")
    return rationale, final.rstrip(".")


def records(question_form, rationale_key, answer_key):
    return [
        {"question": question_form.format(question), rationale_key: split(answer)[0], answer_key: split(answer)[1]}
        for question, answer in PAIRS
    ]


MESSAGES = [
    {"role": role, "content": text} for pair in PAIRS for role, text in zip(("user", "assistant"), pair, strict=True)
]
SAMPLES = "".join(f"  - question: {question}\n    target: {answer}\n" for question, answer in PAIRS)
STRUCTURED = {
    "demos.json": json.dumps({"demo": records("Q: {}\nA:", "rationale", "pred_ans")}),
    "program.json": json.dumps({"cot": {"train": [], "demos": records("{}", "reasoning", "answer")}}),
    "lines.jsonl": "\n".join(json.dumps({"problem": question, "solution": answer}) for question, answer in PAIRS),
    "chat.json": json.dumps({"messages": [*MESSAGES, {"role": "user", "content": "{question}"}]}),
    "capitals.json": json.dumps(MESSAGES).replace('"user"', '"Human"').replace('"assistant"', '"AI"'),
    "old_mac.yaml": f"doc_to_text: 'Q: {{{{question}}}}\r\r  A:'\rfewshot_config:\r  samples:\r{SAMPLES}",
    "chats.jsonl": "\n".join(json.dumps({"messages": MESSAGES[at : at + 2]}) for at in (0, 2)),
    "task.yaml": f'doc_to_text: "Q: {{{{question}}}}\\nA:"\nx: !function a.b\nfewshot_config:\n  samples:\n{SAMPLES}',
    "included.yml": f"include: not_here_yaml\nfewshot_config:\n  samples:\n{SAMPLES}",
}


@pytest.mark.parametrize("name", STRUCTURED)
def test_demonstrations_as_records(sent, name):
    assert sent(STRUCTURED[name], name, api="completions").prompt.startswith(f"{CLEAN}\nQ: Crate 0")


def test_a_system_message_stays_one(sent):
    call = sent(json.dumps([{"role": "system", "content": [{"text": "Be kind."}]}, *MESSAGES]), "chat.json")
    assert call.body["messages"][:5] == [{"role": "system", "content": "Be kind."}, *MESSAGES]


def test_a_tasks_cue_and_instructions_reach_a_chat_model(sent):
    template = f"Solve this, and show your work.\\nProblem: {{{{ question }}}}\\nA: {CUE}."
    first, answer, *_, last = turns(
        sent(f'doc_to_text: "{template}"\nfewshot_config:\n  samples:\n{SAMPLES}', "a.yaml")
    )
    assert (first, answer) == (f"Solve this, and show your work.\nProblem: {PAIRS[0][0]}\nA:", f"{CUE}. {PAIRS[0][1]}")
    assert last.startswith("Solve this, and show your work.\nProblem: Crate 0")


def test_nothing_in_a_task_file_is_run(show, study):
    attack = f"!!python/object/apply:os.mkdir [{json.dumps(str(study.root / 'made'))}]"
    text = f'hook: {attack}\ndoc_to_text: "{{{{ question.__class__ }}}}"\nfewshot_config:\n  samples:\n{SAMPLES}'
    code, output = show(text, "chain_of_thought", name="a.yaml")
    assert (code, CLEAN in output, (study.root / "made").exists()) == (0, True, False)


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (CLEAN.replace("?\nA: There", "? There"), "a.txt", "a.txt, line 4: this exemplar has no answer"),
        (CLEAN + "A: Or 25.", "a.txt", "a.txt, line 4: this exemplar has two answers"),
        ("Mira has 20 plums.", "a.txt", "a.txt: expected exemplars"),
        (
            laid_out("Q: {q}\n\n```python\ndef solution():\n    return 27\n```"),
            "a.md",
            "line 1: this rationale is a program",
        ),
        (b"\x00\x01\x02\x89PNG" * 9, "a.txt", "a.txt: not readable as text"),
        ("x" * 2_000_001, "a.txt", "a.txt: larger than the limit of 2 MB"),
        ('{"demo": [', "a.json", "a.json: not valid JSON"),
        ('{"demo": [{"text": "x"}]}', "a.json", "a.json: found no demonstrations"),
        ('[{"question": "1?", "answer": 1}, {"answer": 2}]', "a.json", "demonstration 2: it has no question"),
        ('[{"q": "1?", "a": 1}, {"q": "2?", "cot": "So.", "a": NaN}]', "a.json", "demonstration 2: it has no answer"),
        (json.dumps([*MESSAGES, {"role": "asistant"}]), "a.json", "message 5: expected the `role`"),
        ("fewshot_config:\n  samples: !function utils.samples", "a.yaml", "must be copied into a text file"),
        ("a: [", "a.yaml", "a.yaml: not valid YAML"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_with_its_place_and_reason(show, text, name, message):
    code, output = show(text, name=name)
    assert (code, message in output) == (2, True), output
