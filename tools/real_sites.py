"""Web sites that others wrote, installed from their packages and served on loopback.

    python -m tools.real_sites FOLDER [NAME ...]

It installs what is missing, writes FOLDER/sites.txt (a start URL a line) and FOLDER/login.json
(a Playwright storage state), prints "ready", and serves until Ctrl-C or SIGTERM. Every start
resets the sites' data. It needs Debian 12, npm, and root if a Debian package is missing.
"""

import argparse
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tools.fixtures.django_admin import PASSWORD, USER

FIXTURES = Path(__file__).resolve().parent / "fixtures"


@dataclass(frozen=True)
class Site:
    """`prepare` and `serve` are shell scripts, run in the site's data folder.

    They have $PORT, $PACKAGE (the npm package, unpacked), the site's venv on their path, and
    `make`, which calls a function of fixtures/site_contents.py.
    """

    serve: str
    start: str = "/"
    prepare: str = ""
    apt: str = ""
    pip: str = ""
    npm: str = ""
    login: tuple[str, dict[str, str]] | None = None  # A form's path, and what to fill in.


def _files(folder):
    return f"python -m http.server $PORT --bind 127.0.0.1 --directory {folder}"


PHP = 'php -d session.save_path="$PWD" -d allow_url_fopen=0 -S 127.0.0.1:$PORT'
ACCOUNT = {"username": USER, "password": PASSWORD}
TRAC = """
trac-admin shop initenv Shop sqlite:db/trac.db
trac-admin shop permission add anonymous TICKET_ADMIN MILESTONE_ADMIN REPORT_ADMIN WIKI_ADMIN
trac-admin shop config set header_logo src common/trac_banner.png
trac-admin shop config set components trac.web.auth.LoginModule disabled
make tickets shop
"""
WAGTAIL = f"""
wagtail start shop .
cat > shop/settings/local.py <<END
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
WAGTAILEMBEDS_FINDERS = []
END
python manage.py migrate
export DJANGO_SUPERUSER_PASSWORD={PASSWORD} DJANGO_SETTINGS_MODULE=shop.settings.dev PYTHONPATH=.
python manage.py createsuperuser --noinput --username {USER} --email {USER}@example.org
make wagtail_pages
"""
DOKUWIKI = f"""
mkdir -p conf data/{{attic,cache,index,locks,log,media,media_attic,media_meta,meta,pages,tmp}}
make wiki_pages data/pages
echo "<?php define('DOKU_CONF', __DIR__ . '/conf/');" > first.php
echo '* @ALL 1' > conf/acl.auth.php
echo "{USER}:$(php -r 'echo md5("{PASSWORD}");'):{USER}:{USER}@example.org:admin" \
    > conf/users.auth.php
echo '<?php $plugins["extension"] = $plugins["popularity"] = $plugins["testing"] = 0;' \
    > conf/plugins.local.php
cat > conf/local.protected.php <<'END'
<?php $conf = ['savedir' => dirname(__DIR__) . '/data', 'useacl' => 1, 'superuser' => '@admin',
    'updatecheck' => 0, 'dnslookups' => 0] + $conf;
END
"""
ADMINER = f"""
make shop
mkdir www
cat > www/index.php <<'END'
<?php
function adminer_object() {{
    foreach (['plugin', 'login-password-less', 'version-noverify'] as $name)
        include_once "/usr/share/adminer/plugins/$name.php";
    $login = new AdminerLoginPasswordLess(password_hash('{PASSWORD}', PASSWORD_DEFAULT));
    return new AdminerPlugin([$login, new AdminerVersionNoverify()]);
}}
chdir('..');
include '/usr/share/adminer/adminer.php';
END
"""
# Debian's copy of the demos names its scripts and styles by their paths on disk.
JQUERY_UI = """
mkdir -p usr/share
ln -s /usr/share/javascript usr/share
ln -s /usr/share/nodejs/requirejs usr/share/nodejs
ln -s /usr/share/doc/libjs-jquery-ui-docs/examples demos
make index 'jQuery UI demos' 'demos/*/*.html'
"""
SITES = {
    "django": Site(
        'python "$FIXTURES/django_admin.py" "$PWD" $PORT',
        "/admin/",
        pip="django==5.2.20",
        login=("/admin/login/", ACCOUNT),
    ),
    "datasette": Site(
        "datasette shop.db -m metadata.json -h 127.0.0.1 -p $PORT",
        "/shop/orders",
        "make shop",
        pip="datasette==0.65.7",
    ),
    "python": Site(_files("/usr/share/doc/python3.11/html"), apt="python3.11-doc"),
    "postgresql": Site(_files("/usr/share/doc/postgresql-doc-15/html"), apt="postgresql-doc-15"),
    "sqlite": Site(_files("/usr/share/doc/sqlite3"), apt="sqlite3-doc"),
    "govuk": Site(
        _files("."),
        prepare='make components "$PACKAGE/dist/govuk" govuk',
        npm="govuk-frontend@6.6.0",
    ),
    "nhsuk": Site(
        _files("."),
        prepare='make components "$PACKAGE/dist/nhsuk" nhsuk',
        npm="nhsuk-frontend@10.7.2",
    ),
    # The packages of version 3 lack the scripts that their pages load.
    "adminlte": Site(_files('"$PACKAGE"'), npm="admin-lte@2.4.18"),
    "sbadmin": Site(_files('"$PACKAGE"'), npm="startbootstrap-sb-admin-2@4.1.4"),
    "gentelella": Site(_files('"$PACKAGE"'), "/production/index.html", npm="gentelella@1.4.0"),
    "jqueryui": Site(_files("."), prepare=JQUERY_UI, apt="libjs-jquery-ui-docs"),
    "sqliteweb": Site(
        "sqlite_web --no-browser -H 127.0.0.1 -p $PORT shop.db",
        "/products/",
        "make shop",
        pip="sqlite-web==0.8.2",
    ),
    "trac": Site(
        "tracd --single-env -b 127.0.0.1 -p $PORT shop",
        "/query",
        TRAC,
        pip="trac==1.6 setuptools==75.8.0",
    ),
    "wagtail": Site(
        "python manage.py runserver --noreload 127.0.0.1:$PORT",
        "/admin/pages/3/",
        WAGTAIL,
        pip="wagtail==8.1.1 django==5.2.20",
        login=("/admin/login/", ACCOUNT),
    ),
    "dokuwiki": Site(
        f'{PHP} -d auto_prepend_file="$PWD/first.php" -t /usr/share/dokuwiki',
        "/doku.php?id=start",
        DOKUWIKI,
        # Without php-cgi, apt would bring in Apache.
        apt="php-cli php-cgi php-xml dokuwiki",
        login=("/doku.php?id=start&do=login", {"u": USER, "p": PASSWORD, "r": "1"}),
    ),
    "adminer": Site(
        f'{PHP} -d open_basedir="$PWD:/usr/share/adminer" -t www',
        "/?sqlite=&username=&db=shop.db",
        ADMINER,
        apt="php-cli php-cgi php-sqlite3 adminer",
        login=(
            "/",
            {"auth[driver]": "sqlite", "auth[server]": "", "auth[username]": ""}
            | {"auth[password]": PASSWORD, "auth[db]": "shop.db"},
        ),
    ),
}
PORTS = {name: port for port, name in enumerate(SITES, 8801)}


def django_database(folder):
    return Path(folder, "django", "data", "db")


@contextmanager
def real_sites(folder, names=None):
    """The start URLs by name. Each site's output goes to `folder`/NAME/log."""
    folder, names = Path(folder).resolve(), list(dict.fromkeys(names or SITES))
    if unknown := [name for name in names if name not in SITES]:
        raise ValueError(f"No site is named {unknown[0]}. The sites: {', '.join(SITES)}.")
    # Before any data is reset, since the port's owner may be serving this folder.
    if taken := [PORTS[name] for name in names if _listens(name)]:
        raise RuntimeError(f"Ports in use: {taken}")
    for name in names:
        _install(name, folder / name)
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(_shell(name, folder / name, f"exec {SITES[name].serve}"))
            for name in names
        }
        deadline = time.monotonic() + 180
        for name, server in servers.items():
            while not _listens(name):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{name} did not start: see {folder / name / 'log'}")
                time.sleep(0.1)
        cookies = [cookie for name in names if SITES[name].login for cookie in _log_in(name)]
        urls = {name: f"http://{name}.localhost:{PORTS[name]}{SITES[name].start}" for name in names}
        (folder / "login.json").write_text(json.dumps({"cookies": cookies, "origins": []}))
        (folder / "sites.txt").write_text("".join(f"{url}\n" for url in urls.values()))
        yield urls


def _install(name, home):
    """Leaves fresh data in `home`/data. A step is run again only when its script has changed."""
    site, data, seed = SITES[name], home / "data", home / "seed"

    def run(script):
        with _shell(name, home, script) as process:
            if process.wait():
                raise RuntimeError(f"{name} was not installed: see {home / 'log'}")

    def once(step, script):
        if not (done := home / f"{step}.done").exists() or done.read_text() != script:
            run(script)
            done.write_text(script)

    shutil.rmtree(data, ignore_errors=True)
    data.mkdir(parents=True)
    if site.apt:
        run(f"""
            [ $(dpkg-query -W -f '${{Status}}\\n' {site.apt} | grep -c 'ok installed') \
                = {len(site.apt.split())} ] && exit
            apt-get update
            DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends {site.apt}
        """)
    if site.pip:
        once("pip", f"python -m venv ../venv; ../venv/bin/pip install --no-compile {site.pip}")
    if site.npm:
        pack = f"npm pack --silent --no-update-notifier {site.npm}"
        once("npm", f'cd ..; rm -rf package; tar xzf "$({pack})"; rm ./*.tgz')
    once("seed", f"{site.prepare}\nrm -rf ../seed; cp -a . ../seed")
    shutil.rmtree(data)
    shutil.copytree(seed, data, symlinks=True)


@contextmanager
def _shell(name, home, script):
    """The script's process. It and its children are ended on leaving."""
    path = [home / "venv" / "bin", Path(sys.executable).parent, os.environ["PATH"]]
    env = os.environ | {
        "PATH": os.pathsep.join(map(str, path)),
        "PORT": str(PORTS[name]),
        "PACKAGE": str(home / "package"),
        "FIXTURES": str(FIXTURES),
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }
    script = f'make() {{ python "$FIXTURES/site_contents.py" "$@"; }}\n{script}'
    with open(home / "log", "ab") as log:
        pipes = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        process = subprocess.Popen(
            ["bash", "-ec", script], cwd=home / "data", env=env, process_group=0, **pipes
        )
    try:
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def _listens(name):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORTS[name])) == 0


def _log_in(name):
    """The cookies of a login, as Playwright stores them."""
    site, origin, jar = SITES[name], f"http://127.0.0.1:{PORTS[name]}", CookieJar()
    opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(jar))

    def read(path, form=None):
        with opener.open(origin + path, form and urlencode(form).encode(), timeout=60) as reply:
            return reply.read().decode()

    path, fields = site.login
    hidden = dict(re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', read(path)))
    read(path, hidden | {"next": site.start} | fields)
    if "logout" not in read(site.start):
        raise RuntimeError(f"{name} refused the login")
    shared = {"domain": f"{name}.localhost", "expires": -1, "secure": False, "sameSite": "Lax"}
    return [
        {"name": cookie.name, "value": cookie.value, "path": cookie.path}
        | {"httpOnly": cookie.has_nonstandard_attr("HttpOnly")}
        | shared
        for cookie in jar
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("names", nargs="*", help=f"default: {' '.join(SITES)}")
    given = parser.parse_args()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt), real_sites(given.folder, given.names):
            print("ready", flush=True)
            signal.pause()
    except (RuntimeError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
