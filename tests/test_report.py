"""The report's verdicts and safety."""

import csv
import json
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from cot_ablation.report.formats import csv_table
from scripted_models import WRONG, but, cut_off, empty, play, share
from scripted_server import completion, right_reply
from studies import files_under, toml

THREE = ["standard", "chain_of_thought", "invalid_reasoning"]


def scripted(study, server, *scripts, items=60):
    """Give each of the three settings its own behaviour."""
    play(study, server, dict(zip(THREE, scripts, strict=True)), items)
    return {finding["claim"]: finding for finding in study.out.results["findings"]}


@pytest.mark.parametrize(
    ("scripts", "verdict", "note"),
    [
        ((share(0), share(0.8), share(0.8)), "supported", ""),
        ((share(0), share(0.8), share(0.2)), "contradicted", ""),
        ((share(0), share(0.8), share(0.7)), "inconclusive", r"About \d+ items would settle it"),
        ((share(0.8), share(0.8), share(0.2)), "withheld", "gain over standard prompting is not established"),
        ((share(0), share(0), share(0)), "withheld", "at the floor"),
        ((share(0), share(1), share(1)), "withheld", "at the ceiling"),
        ((share(0), share(0.8), cut_off), "withheld", "are cut off, which could explain"),
        ((share(0), share(0.8), but(share(0.8), range(36), empty)), "withheld", "36 of 60 replies .* are empty"),
    ],
)
def test_verdicts(study, server, scripts, verdict, note):
    findings = scripted(study, server, *scripts)
    finding = findings["Invalid reasoning keeps at least 80% of CoT's answer score"]
    assert (finding["verdict"], bool(re.search(note, finding["note"]))) == (verdict, True)
    gain = findings["CoT beats standard prompting"]
    assert ("100% of the standard replies reason anyway" in gain["note"]) == (gain["verdict"] != "withheld")
    assert f"CoT's answer score | {verdict} |" in study.out.details
    assert "hold for this prompt only" in study.out.details


def test_shares_kept_flips_and_error_types(study, server):
    def ablated(call):
        n = call.item
        wrong_sum, wrong_plan = f"So {n} + 7 = 999. The answer is 999.", f"So {n} * 0 = 0. The answer is 0."
        return {0: wrong_sum, 1: wrong_plan, 2: wrong_plan, 3: wrong_plan, 8: WRONG}.get(n % 10)

    scripted(study, server, share(0.2), share(0.8), ablated)
    [found] = study.out.find("comparisons", setting="invalid_reasoning", metric="answer_accuracy")
    assert [found[name] for name in ("difference", "score_kept", "gain_kept")] == pytest.approx([-0.3, 0.625, 0.5])
    assert (found["only_setting"], found["only_baseline"]) == (6, 24)
    assert "| ① Invalid reasoning | 30 | 6 | 24 | 25% / 0% / 75% / 0% | 0% / 0% / 100% / 0% |" in study.out.details


def test_one_item_makes_a_report_without_verdicts(study, server):
    findings = scripted(study, server, share(0), share(1), share(0), items=1)
    assert {finding["verdict"] for finding in findings.values()} == {"inconclusive", "withheld", "not run"}


def test_text_from_models_and_datasets_stays_text(study, server):
    attack = (
        "\\| a | b\n\n# EVIL ```\n<script>EVIL</script> ![EVIL](http://e.test/a.png) [EVIL](x) www.e.test **EVIL** $x$"
    )
    study.configure(settings=THREE[1:])
    study.write("fixtures/own.json", json.dumps([{"question": f"Crate 1 {attack}", "answer": 8}]))
    study.configure(settings=THREE[1:], dataset={"path": "own.json"}, system_prompt=attack)
    server.script = lambda call: completion(call, right_reply(1) if call.number else attack, model=attack)
    study.record()

    pages = {name: text.decode() for name, text in files_under(study.out.folder).items() if name.endswith(".md")}
    assert len(pages) == 4
    for text in pages.values():
        html = MarkdownIt("commonmark").enable("table").render(text)
        assert "EVIL" in html or text is pages["report.md"]
        assert not re.search(r"<script|<(?:h1|strong)>EVIL|(?:src|href)=\"(?:http|x)", html)
        outside_code = re.sub(r"(?s)<pre>.*?</pre>", "", html)
        assert "http://" not in outside_code
        assert "www.e" not in outside_code
    flips = MarkdownIt("commonmark").enable("table").render(pages["pages/m,sums.flips.md"])
    assert (flips.count("<tr>"), flips.count("<td"), "RIGHT: The crate" in flips) == (2, 5, True)


def test_the_page_of_prompts_marks_what_changed_and_keeps_it_text(study):
    exemplar = "Q: Ann has 2 pens and gets 3. How many?\nA: She has 2 + 3 = 5 {}. The answer is 5.\n"
    other = "\nQ: Bo has 4 cups and gets 4. How many?\nA: He has 4 + 4 = 8 cups. The answer is 8.\n"
    prompts = {"prompts": "own.txt", "written_prompts": {"mine": "mine.txt"}}
    study.configure(settings=["chain_of_thought", "reordered"], dataset=prompts)
    study.write("prompts/own.txt", exemplar.format("pens") + other)
    study.write("prompts/mine.txt", exemplar.format("<b>|[x](y)") + other)
    assert study.record().ret == 0
    page = (study.out.folder / "pages/m,sums.prompts.md").read_text(encoding="utf-8")
    html = MarkdownIt("commonmark").enable("table").render(page)
    marked = re.findall(r"<(del|ins)>(.*?)</", html.partition("<table>")[2])
    assert (marked, html.count("<td")) == ([("del", "pens."), ("ins", "&lt;b&gt;|[x](y).")], 2)
    assert "The same passages as CoT's, in another order." in page


def test_what_is_empty_throughout_is_left_out(study):
    study.configure(settings=THREE)
    study.write("fixtures/sums.csv", "question,answer\nCrate 1?,8\n")
    study.record("-k", "standard")
    absent = ("Inter. F1", "Cost", "Figure 2", "Items that flip", "| ① Invalid", "The claims", "## Effects")
    assert [text for text in absent if text in study.out.markdown + study.out.details] == []


def test_spreadsheet_cells_are_never_formulas():
    cells = ["=1+1", "@SUM(A1)", "+cmd", "-2+3", "-9.0", "+4.5", "-13%"]
    rows = list(csv.reader(csv_table([{"text": cell} for cell in cells]).splitlines()))[1:]
    assert rows == [["'=1+1"], ["'@SUM(A1)"], ["'+cmd"], ["'-2+3"], ["-9.0"], ["+4.5"], ["-13%"]]


def test_ten_models_get_a_row_each_and_a_smaller_run_leaves_nothing_stale(study, server):
    study.configure(settings=THREE)
    study.write("fixtures/models.toml", toml({f"lab/model_{n}": {"base_url": server.url} for n in range(10)}))
    study.record()
    files = files_under(study.out.folder)
    assert len(re.findall(r"(?m)^\| lab/model_\d \| sums \|", study.out.markdown.partition("\n## ")[0])) == 10
    assert len(re.findall(rb"(?m)^\| lab/model_\d \| sums \| robust \|", files["pages/overview.md"])) == 2 * 10
    for page in (name for name in files if name.endswith(".md")):
        targets = re.findall(r"\]\(([^)]+)\)", files[page].decode())
        assert [link for link in targets if not ((study.out.folder / page).parent / unquote(link)).exists()] == []
    assert all(
        ElementTree.fromstring(files[name]).tag.endswith("svg")
        for name in ("differences.svg", "pages/lab%2Fmodel_0,sums.depth.svg", "models.svg")
    )
    assert files["tables/table2.tex"].count(b"(1) Invalid reasoning") == 10

    study.run("-k", "standard and model_3")
    assert not [name for name in files_under(study.out.folder) if name == "models.svg" or "model_4" in name]


def test_claims_and_templates_are_the_users_to_edit(study):
    study.configure(settings=THREE)
    claim = '[[claim]]\ntitle = "Mine"\ntext = "My claim"\nhigher = ["standard"]\nlower = "chain_of_thought"\n'
    study.write("reporting/claims.toml", claim)
    assert not (study.root / "reporting/templates").exists()
    study.write("reporting/templates/report.md.j2", "Top\n{{ summary }}")
    study.record()
    assert (study.out.markdown[:4], "| My claim |" in study.out.details) == ("Top\n", True)

    study.write("reporting/templates/report.md.j2", "\n{% if %}")
    result = study.run()
    assert (result.ret, "report.md.j2, line 2" in result.text) == (1, True)


def test_metrics_reach_junit_and_the_job_summary(study, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(study.write("summary.md", "earlier step\n")))
    study.record("--junitxml=junit.xml", "--cot-report", "elsewhere")
    properties = {
        node.get("name"): node.get("value") for node in ElementTree.parse(study.root / "junit.xml").iter("property")
    }
    assert properties.keys() == {"n", "scoring", "answer_accuracy", "inter_f1", "inter_precision", "inter_recall"}
    assert re.match(r"(?s)earlier step\n.*Table 2.*100\.0", (study.root / "summary.md").read_text(encoding="utf-8"))
    assert ((study.root / "elsewhere/report.md").exists(), study.out.folder.exists()) == (True, False)
