"""Every secret here is made up. Tokens are joined from parts so that scanners pass over this file."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._sources.secrets.masking import MASK, mask_secrets
from support.commands import loccit, write_tree

RANDOM = "q7Zr2LmX9vBt4KpW8sNd3HyF6cJg1TaE5uRo"
KEY_LINES = [RANDOM + "Ab+/" * 7, RANDOM[::-1] + "Cd+/" * 7, "Zm9v=="]
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))

LABELLED = [
    ('PASSWORD = "@"', "swordfish"),
    ("db_password: str = '@'", "correct horse battery"),
    ('password = "@"', "my-secret-password"),
    ('password = "@"', r"it\"s-päßwört"),
    ('connect(user="ann", password="@")', "tr0ub4dor&3"),
    ('config["password"] = "@"', "swordfish"),
    ('if password == "@":', "swordfish"),
    ('SECRET_KEY = (\n    "@"\n)', "django-insecure-a(b)c"),
    ('password = """@"""', "swordfish"),
    ('os.getenv("DB_PASSWORD", "@")', "swordfish"),
    ("const apiKey = `@`;", "abcdefghijkl"),
    ('password := "@"', "swordfish"),
    ('const PASSWORD: &str = "@";', "swordfish"),
    ('char password[] = "@";', "swordfish"),
    ("'password' => '@',", "swordfish"),
    ('source.setPassword("@");', "swordfish"),
    ('{"user": "ann", "client_secret": "@"}', "swordfish"),
    ('token = "@"', RANDOM),
    ('key = "@"', RANDOM),
    ("API_TOKEN=@", RANDOM * 200),
    ('DB_PASS = "@"', "swordfish"),
    ("db:\n  password: @\n  port: 5432", "swordfish"),
    ("db:\r\n  password: @\r\n  port: 5432", "swordfish"),
    ("password: @  # rotate in May", "S3cr3t!pass"),
    ("password: |\n  @\nuser: ann", "hunter2x"),
    ("- name: DB_PASSWORD\n  value: @", "swordfish"),
    ("[db]\npassword = @\n", "swordfish"),
    ("spring.datasource.password=@", "swordfish"),
    ("export DB_PASSWORD=@", "swordfish"),
    ("aws_secret_access_key = @", RANDOM + "/K7M"),
    ("//registry.example/:_authToken=@", RANDOM),
    ("Server=db;User Id=sa;Password=@;Timeout=5", "swordfish"),
    ("https://example.test/?api_key=@&page=2", "abc123def456"),
    ("mysql --password=@ shop", "swordfish"),
    ("deploy --password @ --yes", "hunter2x"),
    ("<password>@</password>", "swordfish"),
    ('<add key="DbPassword" value="@"/>', "swordfish"),
    ("CREATE USER ann WITH PASSWORD '@';", "swordfish"),
    ("CREATE USER ann IDENTIFIED BY '@';", "swordfish"),
    ("Authorization: Basic @", "YW5uOnN3b3JkZmlzaA=="),
    ('curl -H "Authorization: Bearer @"', RANDOM),
    ("is the password @?", "hunter2x"),
    ("Is @ the password?", "hunter2x"),
    ("Does password @ still work?", "Hunter2-xyz"),
    ("The password for the staging server is @.", "hunter2x"),
    ("My password is “@”, I think", "swordfish"),
    ("The wifi password is @", "correct-horse-battery"),
    ("Why does the API key @ fail?", "abc123def456"),
    ("**Password:** @", "hunter2x"),
    ("| password | @ |", "hunter2x"),
    ("Das Passwort lautet @.", "hunter2x"),
    ("数据库密码是@。", "hunter2x"),
    # Command lines
    ("mysql -u root -p@ shop", "swordfish"),
    ("mysqldump -h db \\\n  -p'@' shop", "two words"),
    ("curl -u admin:@ https://example.invalid", "swordfish"),
    ('curl -s --user "admin:@" https://example.invalid', "two words"),
    ("\x1b[32mmysql\xa0-p@\xa0shop", "swordfish"),
    ("sshpass -p @ ssh -p 2222 host", "swordfish"),
    ("docker login -u me -p @", "swordfish"),
    ("redis-cli -p 6379 -a @ ping", "swordfish"),
    ("sqlcmd -U sa -P '@'", "swordfish"),
    ("openssl pkcs12 -export -passout pass:@", "swordfish"),
    ("echo @ | docker login --password-stdin", "swordfish"),
    ("deploy --password @ --yes", "swordfish"),
    ('run(["deploy", "--password", "@"])', "swordfish"),
    ('ConvertTo-SecureString "@" -AsPlainText', "swordfish"),
    ("PGPASSWORD=@ psql -h db", "hunter2x"),
    # Pairs of a name and a value
    ('[{"name":"DB_PASSWORD","value":"@"}]', "swordfish"),
    ('{"key": "api_key", "type": "secret", "value": "@"}', "swordfish"),
    ('{\n  "ParameterKey": "DBPassword",\n  "ParameterValue": "@"\n}', "swordfish"),
    ('{"value": "@", "name": "DB_PASSWORD"}', "swordfish"),
    (r'"{\"name\":\"DB_PASSWORD\",\"value\":\"@\"}"', "swordfish"),
    # Spaces
    ("  - MAIL_PASSWORD=@\n  - PORT=25", "Kx16v Tq9 zLmP"),
    ("mail.password=@\r\n", "correct horse battery"),
    ("password: @  # rotate in May", "Kx16v Tq9 zLmP"),
    ("Server=db;Password=@;Timeout=5", "two words"),
    # Defaults
    (": ${DB_PASSWORD:=@}", "swordfish"),
    ("password: ${DB_PASSWORD:-@}", "swordfish"),
    ("url=${db.password:@}", "swordfish"),
    ('os.getenv("DB_PASSWORD", default="@")', "swordfish"),
    ('os.environ.get(\n    "db_password",\n    "@",\n)', "swordfish"),
    ('os.getenv("DB_PASSWORD") or "@"', "swordfish"),
    ('password = os.getenv("PG", "@")', "swordfish"),
    ("process.env.JWT_SECRET || '@'", "swordfish"),
    ('ENV.fetch("DB_PASSWORD") { "@" }', "swordfish"),
    ('add_argument("--password", type=str, default="@")', "swordfish"),
    # Calls
    ('user, password = "ann", "@"', "swordfish"),
    ('smtp.login("ann", "@")', "swordfish"),
    ("get(url, auth=('ann', '@'))", "swordfish"),
    ('HTTPBasicAuth(user, "@")', "swordfish"),
    ('DriverManager.getConnection(url,\n    "ann", "@");', "swordfish"),
    ('new mysqli("db", "ann", "@", "shop");', "swordfish"),
    ('new NetworkCredential("ann", "@")', "swordfish"),
]
TOKENS = [
    "AKIA" + "Q7ZR2LMX9VBT4KPW",
    "ghp" + "_" + RANDOM,
    "sk-" + "ant-api03-" + RANDOM,
    "sk_" + "live_" + RANDOM,
    "xoxb" + "-1234567890-" + RANDOM,
    "AIza" + RANDOM,
    "eyJ" + RANDOM + ".eyJ" + RANDOM + "." + RANDOM,
]
ORDINARY = [
    "should_pass('file1.dll'), ('joe', 'password', 'proxy1.example.test:3128')",
    "mysql -u root -p shop && mkdir -p out && docker run -p 80:80 -u 1000:1000 mysql",
    'mysql -p"$DB_PASSWORD"; curl -u "$USER:$TOKEN" x; docker login -p $1',
    "docker run --name mysql -p3306:3306 mysql",
    "  --password PASSWORD\nUse the --password option to log in.",
    "${DB_PASSWORD:?must be set} ${DB_PASSWORD:-} ${DB_PASSWORD:-$OTHER}",
    '{"name":"PASSWORD_MIN_LENGTH","value":"12"}, {"value": "8080", "name": "PORT"}',
    'os.getenv("DB_PASSWORD", ""), os.getenv("TOKEN_URL", "https://example.test")',
    'smtp.login("ann", password)',
    "    password: the word that opens the vault\n",
    "def login(user, password=None):\n    self.password = password",
    "def login(user, given):\n    password = given\n",
    "password = getpass.getpass('Password: ')",
    'password = os.environ["DB_PASSWORD"]',
    "password = settings.db_password",
    "connect(password=password, token=token)",
    "class Login:\n    password: str\n    api_key: SecretStr",
    'password = ""',
    "password: ${DB_PASSWORD}",
    'password: "{{ vault_password }}"',
    'api_key = "<your key>"',
    'PASSWORD_FIELD = "pw1"\nmin_password_length = 12\nmax_tokens = 4096',
    '{"password": "Enter your password"}',
    'fields = ("password", "email")',
    'token = "identifier"\nkey = "user_2024_total"',
    "The password is required, and the password is base64-encoded.",
    "Each password must be 12-character or longer.",
    "Trade Secret: means any information under Section 12.1(a).",
    "The bearer instrument and the secret formula 2019 are confidential.",
    "postgres://user:${PASSWORD}@db and http://localhost:8080/a@b",
    "ssh://git@example.test:22/repo.git",
    f'if line == "{BEGIN}":\n    return parse(rest)',
    "task-management-for-distributed-teams-2024 and sk-learn-is-a-library-for-python3",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
]


@pytest.mark.parametrize(("template", "secret"), LABELLED)
def test_a_labelled_secret_is_masked_and_nothing_else(template, secret):
    masked = mask_secrets(template.replace("@", secret))
    assert masked == template.replace("@", MASK)
    assert mask_secrets(masked) == masked


@pytest.mark.parametrize("token", TOKENS)
def test_a_token_is_known_by_its_form(token):
    assert mask_secrets(f"Über {token} here") == f"Über {MASK} here"


@pytest.mark.parametrize("password", ["swordfish", "p@ss:w0rd", "a%40b"])
def test_a_password_in_a_url(password):
    assert mask_secrets(f"postgres://ann:{password}@db:5432/shop") == f"postgres://ann:{MASK}@db:5432/shop"


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", '\\n"\n    "', "\n# ", '\\n" +\n  "'])
def test_a_private_key_keeps_its_frame_and_its_lines(joint):
    masked = mask_secrets(joint.join([BEGIN, *KEY_LINES, END, "after"]))
    assert masked == joint.join([BEGIN, MASK, MASK, MASK, END, "after"])


def test_a_key_without_its_end_does_not_swallow_the_text_after_it():
    assert mask_secrets(f"{BEGIN}\n{KEY_LINES[0]}\nThe rent is due") == f"{BEGIN}\n{MASK}\nThe rent is due"


def test_a_recognised_password_is_masked_where_it_recurs():
    assert "hunter2x" not in mask_secrets('PASSWORD = "hunter2x"\nlogin("ann", "hunter2x")')


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_code_and_prose_stay_as_they_are(text):
    assert mask_secrets(text) == text


PARTS = [
    "password",
    "token",
    " is ",
    "=",
    ": ",
    '"',
    "'",
    "\n",
    "\r\n",
    " ",
    "hunter2x",
    RANDOM,
    BEGIN,
    END,
    "İ",
    "@",
]


@given(st.lists(st.sampled_from([*PARTS, "://a:", "(", "|"]) | st.text(max_size=3), max_size=25).map("".join))
def test_masking_never_changes_the_lines(text):
    assert [mark for mark in mask_secrets(text) if mark in "\r\n"] == [
        mark for mark in text if mark in "\r\n"
    ]


def test_reading_a_file_shows_no_password(tmp_path):
    write_tree(tmp_path, {"conf.py": 'HOST = "db"\nPASSWORD = "hunter2x"\nPORT = 5432\n'})
    units = loccit("read", tmp_path / "conf.py", "--json").json["units"]
    assert [(unit["loc"], unit["text"]) for unit in units[1:]] == [
        ("L2", f'PASSWORD = "{MASK}"'),
        ("L3", "PORT = 5432"),
    ]
