"""What is masked, and what is left alone. No text here is a real secret."""

import random
import string

import pytest

from grokview.export.secrets.redactor import Redactor

_RANDOM = random.Random(1)


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(_RANDOM.choices(alphabet, k=length))


@pytest.fixture
def masked(store):
    def mask(text, home="/home/marguerite"):
        redactor = Redactor(store.rules_folder)
        redactor.learn_home(home)
        redactor.learn(text)
        return redactor.masked(text)

    return mask


TOKENS = [
    f"xai-{made_up(80)}",
    f"xai-{made_up(24)}",
    f"sk-proj-{made_up(40)}_{made_up(9)}",
    f"sk-ant-api03-{made_up(60)}",
    f"ghp_{made_up(36)}",
    f"github_pat_{made_up(22)}_{made_up(59)}",
    f"AKIA{made_up(16, string.ascii_uppercase)}",
    f"xoxb-1234567890-{made_up(24)}",
    f"eyJ{made_up(20)}.eyJ{made_up(30)}.{made_up(43)}",
    f"dop_v1_{made_up(64, '0123456789abcdef')}",  # only the catalogue knows this one
]
PASSWORDS = [
    ("DB_PASSWORD={}", "postgres"),
    ("PASSWORD={}", "secret"),
    ("   3→export PGPASSWORD='{}'", "two words"),
    ("DB_PASS={} make", "p@ss$w0rd!"),
    ("AWS_SECRET_ACCESS_KEY={}", "wJal/K7MDENG+bPxRfiCY"),
    ("aws_secret_access_key = {}", "wJal/K7MDENG+bPxRfiCY"),
    ("STRIPE_KEY={}", "a1b2c3d4e5f6a7b8c9"),
    ("  password: {}", "swordfish"),
    ("password = {}", "hunter2"),
    ('connect(user="a", password="{}")', "tiger"),
    ('password: str = "{}"', "tiger"),
    ('{{"apiKey": "{}", "n": 1}}', "abc123def456"),
    (r"{{\"password\": \"{}\"}}", "tiger"),
    ('os.environ["SECRET_KEY"] = "{}"', "django-insecure-#x(y"),
    ("Server=db;Pwd={};Database=x", "Tr0ub4dor"),
    ("https://x.test/a?token={}&page=2", "a1b2c3d4e5"),
    ("postgres://admin:{}@db.test:5432/shop", "p@ss:word"),
    ("redis://:{}@cache", "letmein"),
    ("curl -H 'Authorization: Bearer {}' x", "abcdef123456abcdef"),
    ("curl -s -u bob:{} x", "letmein"),
    ("mysql -u root -p{} shop", "letmein"),
    ("deploy --password {} now", "letmein"),
    ("The password is {}.", "hunter2"),
    ("CREATE USER a PASSWORD '{}';", "letmein"),
    ("DB_PASSWORD={}", "$ecr3tPw99"),
    ("DB_PASSWORD={}", "Summer.Rain2024"),
    ("DB_PASSWORD={}", "it's4me"),
    ("DB_PASSWORD_PROD={}", "my_secret_password"),
    ('JWT_SECRET="{}"', "two long words"),
    ("ENV DBPASS {}", "tiger"),
    ("password: {}", "CorrectHorse"),
    ("password: {}", "correct horse battery staple"),
    ("password: {}", "p4ss[w0rd"),
    ("password: |\n  {}\n", "tiger"),
    ("- name: DB_PASSWORD\n  value: {}\n", "tiger"),
    ("[db]\npassword = {}\n", "correct_horse"),
    ('{{"password": "{}"}}', r"ab\"-c'$d"),
    ('{{"name": "DB_PASSWORD", "value": "{}"}}', "tiger"),
    ("<password>{}</password>", "tiger"),
    ('password = "{}"', "super_secret"),
    ('password = "{}', "the-line-was-cu"),
    ('password: Optional[str] = r"""{}"""', "tiger"),
    ('os.getenv("DB_PASSWORD", "{}")', "tiger"),
    ("process.env.DB_PASSWORD || '{}'", "tiger"),
    ('get(url, auth=("bob", "{}"))', "tiger"),
    ("**Password:** {}", "hunter2"),
    ("machine x.test\n  login bob\n  password {}\n", "tiger"),
    ("machine x.test\n10→login bob\npassword {} machine y.test", "tiger"),
    ('user.set_password("{}")', "tiger"),
    ("Log in with password {}.", "hunter2"),
    ("db:5432:shop:bob:{}", "tiger"),
    ("Server=db;Password={};Database=x", "Tiger"),
    ("smtp://bob@x.test:{}@${{HOST}}", "ab/cd+ef"),
    ("root:{}@tcp(db:3306)/shop", "tiger"),
    ("mysql -p'{}' shop", "tiger"),
    ("docker login -u bob -p {}", "tiger"),
    ("deploy --password '{}' now", "two words"),
]
ORDINARY = """
commit 9fceb02d0ae598e95dc970b74767f19372d61af8 of 01a2abe3-caec-77f2-9399-9f1263eb37fd
"integrity": "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxv=="
password = request.form["password"]
token = get_token()
self.password = password
user = User(name=name, password=hashed, api_key=settings.API_KEY)
api_key = os.environ["XAI_API_KEY"]
API_KEY=$XAI_API_KEY DB_PASSWORD=${DB_PASSWORD} TOKEN=$(cat token)
def login(password: str, token: Optional[str] = None, secret: SecretStr) -> None:
    password: str
    password: string;
    password = entered
    if password == "": token = tokens[0]
max_tokens=4096, tokenizer="bert-base-1", token_type="bearer1", key="user_id_1"
TOKEN_URL = "https://x.test/oauth2/token"
api_key = "OPENAI_API_KEY"
"password": "Enter your password"
"token": "<your-token>", "next_page_token": "CgkI123456"
PWD=/srv/shop CACHE_KEY=a1b2c3d4e5f6a7b8c9 bypass=123 task-0123456789abcdefghijklmnop
postgres://{user}:{password}@host https://x.test:8080/a@b git@x.test:a/b.git
def connect(user='', passwd='', host=''): return {Token: "#d8dee9"}
PASS: test_login.py::test_2
PASS: 120
the default password is
PWD=/tmp
"jsonwebtoken": "^9.0.2", "next-auth": "4.24.5", "password": "Password"
http://localhost:8080?email=a@x.test http://localhost:5173/@vite/client
print("password: ", hidden, "!")
    password: SecretStr
    token: AccessToken
    password = args.password
PASSWORD_MIN_LENGTH=12
if line == "-----BEGIN PRIVATE KEY-----": return
/home/marguerites /srv/home/index
"""


def test_a_providers_token_is_masked_wherever_it_stands(masked):
    for token in TOKENS:
        assert masked(f"Use {token}, or `{token}`") == "Use [REDACTED-1], or `[REDACTED-1]`"


def test_a_password_is_masked_and_its_name_stays(masked):
    for text, password in PASSWORDS:
        assert masked(text.format(password)) == text.format("[REDACTED-1]")


def test_hashes_ids_and_ordinary_code_are_left_alone(masked):
    assert masked(ORDINARY).splitlines() == ORDINARY.splitlines()


def test_a_rare_password_is_masked_everywhere_and_a_common_word_only_as_a_password(masked):
    text = "A_PASSWORD={0}\nB_PASSWORD={1}\nI logged in to postgres with {0}."
    expected = text.format("[REDACTED-1]", "[REDACTED-2]")
    assert masked(text.format("hunter22", "postgres")) == expected


def test_a_secret_that_was_cut_short_is_masked(masked):
    secret = made_up(50)
    assert masked(f"SECRET={secret}\n{secret[:30]}…") == "SECRET=[REDACTED-1]\n[REDACTED-1]…"


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", "\n  12→", "\n> ", " "])
@pytest.mark.parametrize("end", ["-----END RSA PRIVATE KEY-----", "(cut off)"])
def test_every_line_of_a_private_key_is_masked(masked, joint, end):
    body = [made_up(64), made_up(64), made_up(30 if "cut" in end else 6) + "=="]
    text = masked(joint.join(["-----BEGIN RSA PRIVATE KEY-----", *body, end]))
    assert text == joint.join(["-----BEGIN RSA PRIVATE KEY-----", *["[REDACTED-1]"] * 3, end])


def test_the_end_of_a_private_key_is_masked_without_its_start(masked):
    text = "$ tail key.pem\n{}\n{}\n-----END PRIVATE KEY-----"
    expected = text.format("[REDACTED-1]", "[REDACTED-1]")
    assert masked(text.format(made_up(64), made_up(8))) == expected


def test_a_heading_that_was_cut_within_a_secret_keeps_none_of_it(store):
    redactor = Redactor(store.rules_folder)
    redactor.learn("PASSWORD=Tr0ub4dor-and-3")
    assert redactor.masked_heading("Log in with Tr0ub4dor-a…") == "Log in with [REDACTED-1]…"
    assert redactor.masked_heading("Log in with Tr0ub4dour") == "Log in with Tr0ub4dour"


def test_the_home_directory_is_masked_in_each_spelling(masked):
    text = "/home/marguerite/a file:///home/marguerite %2Fhome%2Fmarguerite%2Fa marguerite@box"
    assert masked(text) == "~/a file://~ ~%2Fa [USER]@box"
    assert masked("max(a) /home/max/a max@box", "/home/max") == "max(a) ~/a [USER]@box"
