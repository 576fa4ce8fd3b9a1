"""Answers that look alike and are not, and answers that are alike and do not look it."""

import random
import re

import pytest

import reflectlab
from reflectlab.checks.grading import grade_reply
from reflectlab.checks.spec import Check

WORDS = [{"question": f"Who leads team {it}?", "answer": it} for it in ("Ann", "Bo", "Cy", "Di")]
NUMBERS = [{"question": f"Double {it}.", "answer": str(2 * it)} for it in range(4)]

# A question, its expected answer, the answers that are right, and those that are not.
ROWS = [
    ("What does Pro cost?", "$99", "99|$99|99 dollars|USD 99|$99.00|$99$|\\$99|US$ 99|$99 a month",
     "99 cents|€99|99 euros|£99|R$ 99|99 zł|99¢|EUR 99|**99** cents|99 pounds|99 US cents"),
    ("What does a song cost?", "$0.99", "99 cents|0.99", "0.99 cents|99|99 pence"),
    ("What does a song cost?", "99 cents", "99|99¢", "$99|99 dollars"),
    ("What does it cost?", "USD 99", "99|$99|99 USD", "€99|99 CAD|C$99|98"),
    ("What does it cost?", "£5", "5 pounds|GBP 5", "5 pence|$5"),
    ("What was the revenue?", "€1.2 million", "€1.2M|1,200,000 euros", "$1.2M|1.2 million dollars"),
    ("Ile kosztuje bilet?", "12,50 zł", "12,5|12,50 PLN|12,50 złotych", "12,50 euro|12,50 gr"),
    ("Quanto custa o lanche?", "R$ 12,00", "12|12 reais|R$12", "12 centavos|US$ 12|12 euros"),
    ("How far is it?", "5 km", "$5 \\text{ km}$|5 kilometres", "5 m|5m|$5"),
    ("What is its length?", "5 m", "5|5 metres|5m", "5 km|5 cm"),
    ("What is the link's speed?", "100 Mbps", "100|100Mbps", "100 Gbps"),
    ("At what temperature does water boil?", "100 °C", "100|100 degrees Celsius|100ºC", "100 °F"),
    ("What is the refund window?", "30 days", "30|30 days|thirty days|It lasts 30 days in all.",
     "30 months|31|$30|30 or 60|not 30|more than 30 days|300"),
    ("Jaki jest termin zwrotu?", "30 dni", "30|trzydzieści dni", "30 godzin|3"),
    ("Qual é o prazo de troca?", "30 dias", "30|trinta dias", "30 meses|3"),
    ("What is the retry limit?", "3 retries", "3|three", "4|2 or 3"),
    ("What is the rate?", "$15/hour", "15|$15 per hour|15 dollars an hour", "$15/day|€15/hour"),
    ("What is the limit?", "60 km/h", "60|60 km per hour", "60 mph|60 km|60 m/s"),
    ("What is the quota?", "15k", "15,000|15000|15 thousand|15K|15,000 requests", "15|1,500|15M"),
    ("Qual é a cota da escola?", "15 mil", "15.000|15000", "15"),
    ("Jaki jest limit?", "15 tys.", "15 000", "15"),
    ("Which network?", "5G", "5g", "5"),
    ("Which decade?", "1990s", "the 1990s", "1990"),
    ("Which Python version added match?", "3.10", "3.10|Python 3.10|v3.10|3.10.0",
     "3.1|3.100|3.10.2|3.9 or 3.10|not 3.10|3"),
    ("Która wersja jest najnowsza?", "3.1", "3.1|wersja 3.1", "3.10"),
    ("Qual é a versão mínima?", "3.1", "3.1|versão 3.1", "3.10"),
    ("Qual e\u0301 a versa\u0303o?", "3.1", "3.1", "3.10"),
    ("Jaki jest telefon?", "601\xa0234\xa0567", "601-234-567", "601-234-568"),
    ("How much is the Pro version?", "3.10", "3.1", "3.01"),
    ("What is the speed-up of the new version?", "1.5", "1.50", "15"),
    ("What fixed the leak?", "2.4.1", "v2.4.1|Version 2.4.1|It was fixed in 2.4.1.",
     "2.4.10|2.4|2.4.1-rc1|12.4.1|2.4.1 or 2.4.2"),
    ("What fixed the leak?", "v2.4.1", "2.4.1", "2.41"),
    ("What fixed the leak?", "1.2.10", "1.2.10|v1.2.10", "1.2.1|1 February 2010"),
    ("Kiedy była premiera?", "1.2.10", "1 lutego 2010", "2 stycznia 2010"),
    ("Co jest na pieczątce?", "24.02.27", "24 lutego 2027", "25.02.27"),
    ("Which flag recurses?", "-r", "-r|`-r`", "-R|`-R`|--r|r"),
    ("Which command lists all?", "ls -R", "`ls -R`", "ls -r"),
    ("Which flag overwrites?", "--force", "--force|`--force`", "-force|force"),
    ("Which code gives the year?", "%Y", "%Y", "%y|Y"),
    ("Qual é o símbolo do cobalto?", "Co", "Co", "CO"),
    ("Jaki genotyp ma heterozygota?", "Aa", "Aa", "AA|aa"),
    ("What is the symbol of Poland?", "Eagle", "eagle|EAGLE", "bear"),
    ("When did the outage start?", "2027-01-03 14:30",
     "2027-01-03T14:30:00|3 January 2027 at 2:30 pm|14:30 on Jan 3, 2027|2027-01-03 14:30 UTC",
     "2027-01-03|2027-01-03 15:30|2027-01-04 14:30|14:30|2027-01-03 14:30 or 15:30"),
    ("When did the outage start?", "2027-01-03T14:30:05Z",
     "2027-01-03 14:30:05|2027-01-03T16:30:05+02:00",
     "2027-01-03T14:30:05+02:00|2027-01-03 14:30|2027-01-03T14:30:05.5Z"),
    ("Kiedy jest zebranie?", "03.04.2027 17:00", "3 kwietnia 2027 r. o godz. 17:00", "3.04.2027"),
    ("Quando é a reunião?", "03/04/2027 às 14h30", "3 de abril de 2027, às 14:30", "03/04/2027 9h"),
    ("When is it due?", "2027-01-03 00:00:00", "3 January 2027", "4 January 2027"),
    ("On what date did it start?", "2027-01-03 14:30", "3 January 2027", "4 January 2027"),
    ("When did we launch?", "March 2021", "Mar 2021|Mar. 2021|03/2021|2021-03|In March of 2021.",
     "May 2021|March 2022|March|2021|before March 2021|February or March 2021"),
    ("Kiedy ruszył projekt?", "marzec 2021", "w marcu 2021 r.|03.2021", "w maju 2021"),
    ("Quando a escola abriu?", "11/2021", "novembro de 2021|nov/2021", "outubro de 2021"),
    ("Is SSO included?", "yes", "Y|y.", "N|Q"),
    ("Is SSO included?", "N", "No|N|No, it is not.", "Yes|Y"),
    ("What is the symbol of nitrogen?", "N", "N", "No|F"),
    ("Czy Wisła jest rzeką?", "tak", "T", "N"),
    ("A baleia é um mamífero?", "sim", "S", "N"),
    ("How do I reach support?", "(555) 123-4567",
     "555-123-4567|5551234567|+1 555 123 4567|+1 (555) 123-4567|Call 555.123.4567 today.",
     "555-123-4568|123-4567|+44 555 123 4567|555-123-4567 or 555-123-4568"),
    ("Jaki jest telefon do szkoły?", "601 234 567", "601-234-567|+48 601234567", "601 234 568"),
    ("Jak się z nami skontaktować?", "+48 601 234 567", "601-234-567", "+49 601 234 567"),
    ("Qual é o telefone da escola?", "(11) 91234-5678", "+55 11 912345678", "(21) 91234-5678"),
    ("Format 5551234567 as a US phone number.", "(555) 123-4567", "(555) 123-4567", "5551234567"),
    ("What is the phone's address?", "192.168.1.10", "192.168.1.10", "192.168.11.0"),
    ("Which regions come first?", "EU, US", "EU and US|EU; US|EU,US", "US, EU|EU|EU or US"),
    ("Name both, in any order.", "EU, US", "US, EU|US and EU", "US|US, EU, UK|US, US"),
    ("Podaj oba w dowolnej kolejności.", "Odra i Wisła", "Wisła, Odra", "Wisła i Warta"),
    ("Where is the config?", "/etc/app.conf", "/etc/app.conf|`/etc/app.conf`.|**/etc/app.conf**",
     "etc/app.conf|~/etc/app.conf|./etc/app.conf"),
    ("Where are the keys?", "~/.ssh", "~/.ssh|`~/.ssh/`", ".ssh|/.ssh"),
    ("Which glob matches logs?", "*.log", "*.log|`*.log`", ".log"),
    ("Which method constructs?", "__init__", "__init__|`__init__`", "init|_init_"),
    ("Which type is a pointer?", "char*", "char*|`char *`", "char|char**"),
    ("Which type holds many?", "int[]", "int[]", "int|int[][]"),
    ("What is the cron line?", "0 5 * * *", "0 5 * * *|`0 5 * * *`", "0 5|0 5 * *|0 5 * * * *"),
    ("Which range is pinned?", "^1.2.0", "^1.2.0", "1.2.0|~1.2.0"),
    ("Which status is it?", "404 Not Found", "404|HTTP 404 Not Found", "403|404 Forbidden"),
    ("What is the resolution?", "1920x1080", "1920 x 1080|1920×1080", "1080x1920"),
    ("How many replicas?", "3", "3|three", "over 3|under 3"),
    ("What does a build take?", "1h 30m", "1h30|1 hour and 30 minutes", "1h|30m|1h 30m 5s|1h 3m"),
    ("Qual é a área do quadrado?", "25 cm²", "25|25 cm2|25 cm^2", "25 cm|25 m²|25 cm³"),
    ("Qual é a fração irredutível de 6/8?", "3/4", "3/4|6/8 = 3/4|$\\frac{3}{4}$", "6/8|9/12"),
    ("Add 3/8 and 3/8. Do not simplify.", "6/8", "6/8", "3/8"),
    ("What share is left?", "3/4", "6/8|0.75", "1/4"),
    ("Quantos lados tem o triângulo?", "três", "3|três lados", "4"),
    ("How do you say 3 in Portuguese?", "três", "três", "3|three"),
    ("Qual é o maior rio do Brasil?", "o Amazonas", "Amazonas", "a Amazonas|o Nilo"),
    ("Qual é a nossa estrela?", "Sol", "o Sol|O Sol.", "a Lua"),
    ("What is the result?", "positive", "Positive", "A positive"),
    ("Em que século foi a viagem?", "século XV", "XV", "XVI"),
    ("Quando foi a guerra?", "1939-1945", "de 1939 a 1945|entre 1939 e 1945", "1939|1939 e 1945"),
    ("Como se acentua a palavra cafe?", "café", "Café", "cafe"),
    ("O que se bebe de manhã?", "café", "cafe", "chá"),
    ("Qual é o ponto?", "(2, 3)", "(2,3)|(2; 3)", "(3, 2)"),
    ("A água ferve. Certo ou errado?", "Certo", "Verdadeiro", "Errado|Falso"),
]  # fmt: skip


def task_among(others, question, expected):
    rows = [{"question": question, "answer": expected}, *others]
    [alone] = reflectlab.load_tasks(rows[:1])
    return reflectlab.load_tasks([row | {"lang": alone.lang} for row in rows])[0]


def passing(task, answers):
    grades = {it: reflectlab.grade(f"ANSWER: {it}", task=task) for it in answers}
    return [it for it, grade in grades.items() if grade.outcome == "right"]


@pytest.mark.parametrize("others", [WORDS, NUMBERS], ids=["among words", "among numbers"])
@pytest.mark.parametrize(("question", "expected", "right", "wrong"), ROWS, ids=[r[1] for r in ROWS])
def test_a_row_of_a_sheet(others, question, expected, right, wrong):
    task = task_among(others, question, expected)
    assert passing(task, f"{right}|{wrong}".split("|")) == right.split("|")


@pytest.mark.parametrize("column", ["3.1 3.10 3.9", "3.1 2.4.1 1.0", "3.1 v2.0 1.2.10"])
def test_a_column_of_versions(column):
    rows = [{"question": "What does it need?", "answer": it} for it in column.split()]
    tasks = reflectlab.load_tasks(rows)
    assert {task.check.kind for task in tasks} == {"text"}
    assert passing(tasks[0], ["3.1", "v3.1", "Python 3.1", "3.10"]) == ["3.1", "v3.1", "Python 3.1"]


def test_a_column_of_decimals():
    rows = [{"question": "What is 6.2 / 2?", "answer": it} for it in ("3.10", "3.5", "2.25")]
    assert passing(reflectlab.load_tasks(rows)[0], ["3.1"]) == ["3.1"]


def test_an_address_does_not_make_the_comma_a_decimal_mark():
    rows = [{"question": "What is it?", "answer": it} for it in ("192.168.100.200", "1,500")]
    assert [it.check.expected for it in reflectlab.load_tasks(rows)] == ["192.168.100.200", 1500]


def test_a_jumble_of_these_answers_is_always_graded():
    chance = random.Random(1)
    parts = re.findall(r"\w+|\W", " ".join(" ".join(row[1:]) for row in ROWS))
    checks = [task_among(WORDS, *row[:2]) for row in ROWS]
    for task in 5 * checks:
        jumble = "".join(chance.choices(parts, k=chance.randint(1, 6)))
        reply = chance.choice([f"{task.check.value}{jumble}", f"{jumble}{task.check.value}"])
        as_text = Check("text", f"{jumble}1")
        for check in (task.check, as_text):
            grade = grade_reply(check, reply, prompt=task.prompt, lang=task.lang)
            assert grade.outcome in ("right", "wrong", "no_answer")


def test_an_initial_is_a_label_of_yes_or_no():
    rows = [{"question": "Is SSO included?", "answer": it} for it in "YN"]
    assert [passing(it, "YNQ") for it in reflectlab.load_tasks(rows)] == [["Y"], ["N"]]


@pytest.mark.parametrize("answer", ["over 30 days", "<30 days", "30+ days", "30 days per user"])
def test_a_text_is_not_its_amount_with_a_qualification(answer):
    assert passing(task_among(WORDS, "What is the window?", "30 days"), [answer]) == []


@pytest.mark.parametrize(
    ("stored", "answer"),
    [
        (Check("number", 99), "99 cents"),
        (Check("number", 3.1), "3.10"),
        (Check("date", "2027-01-03"), "2027-01-03 09:00"),
    ],
)
def test_a_stored_check_keeps_its_meaning(stored, answer):
    grade = grade_reply(stored, f"ANSWER: {answer}", prompt="Which version?", lang="en")
    assert grade.outcome == "right"
