import { describe, expect, test } from "vitest";
import { effectsIn, touched } from "./summary.ts";

const PROGRAMS = {
  python: [
    [
      "open('a'); open('b', mode='wb'); open('c', 'r+')",
      "read /repo/a, write /repo/b, write /repo/c, read /repo/c",
    ],
    ["d = '/x'\nopen(f'{d}/a' '.txt')", "read /x/a.txt"],
    ["import os.path\nos.remove(os.path.join('a', '/b', 'c'))", "delete /b/c"],
    ["from os import (remove as rm, rmdir)\nrm('a'); rmdir('b')", "delete /repo/a, delete /repo/b"],
    ["from pathlib import Path\nPath('~/a').expanduser().touch()", "write /home/dev/a"],
    ["import subprocess\nsubprocess.run(['rm'] + ['a'],\n  cwd='/x')", "delete /x/a"],
    ["import requests; requests.get('https://example.com/' + page)", "fetch example.com"],
    ["Path('/a/b').parent.mkdir()", "write /a"],
    ["__import__('urllib.request').request.urlopen('https://example.com')", "fetch example.com"],
    ["open('/a' if b else '/c')", "read?"],
    ["open('/%s' % a); open('/{}'.format(a))", "read?, read?"],
    ["p = '/a'\np += b\nopen(p)", "read?"],
    ["p = '/a'\nq, p = '/b', c\nopen(p); open(q)", "read?, read?"],
    ["for p in ('a', 'b'):\n  open(p)\nopen('c')", "read /repo/a, read /repo/b, read /repo/c"],
    ["all = ['a']\nall.append(b)\nfor p in all: open(p)", "read /repo/a, read?"],
    ["def open(p): pass\nopen('/a')", ""],
    ["db.open('/a', 'w')  # open('/b')", ""],
    ["print('''it's\nopen('/a')''')", ""],
  ],
  node: [
    ["const p = require('path'), d = p.join('/a', '/b'); fs.readFileSync(`${d}/c`)", "read /a/b/c"],
    [
      "import * as files from 'node:fs'; files.renameSync('a', 'b')",
      "read /repo/a/**, delete /repo/a/**, write /repo/b",
    ],
    ["require('child_process')\n  .execFileSync('rm', ['a'], { cwd: '/x' })", "delete /x/a"],
    ["const p = '/a'; list.forEach((p) => fs.unlinkSync(p))", "delete?"],
    ["/['\"]/.test(a); fs.unlinkSync('a') /* fs.unlinkSync('b') */", "delete /repo/a"],
    ["import('fs').then((files) => files.unlinkSync('/a'))", "delete /a"],
    ["db.exec('rm a')", ""],
  ],
  ruby: [
    ['FileUtils.rm_rf "#{Dir.home}/a"', "delete /home/dev/a/**"],
    ["File.open('a', 'w') { |f| f.puts `rm b` }", "write /repo/a, delete /repo/b"],
    ["puts 'File.delete(\"a\")'", ""],
  ],
  perl: [
    ['open(my $f, ">>", "$ENV{HOME}/a") or die; open(F, "<b")', "write /home/dev/a, read /repo/b"],
    ['unlink "a", "b"; qx(rm c)', "delete /repo/a, delete /repo/b, delete /repo/c"],
    ["s/`rm a`/'/g; print if /`rm b`/", ""],
  ],
};

describe.each(Object.entries(PROGRAMS))("%s", (interpreter, programs) => {
  test.each(programs)("%j", (code, expected) =>
    expect(touched(`${interpreter} <<'E'\n${code}\nE`)).toBe(expected),
  );
});

test("a shell variable inside the program is expanded first", () => {
  expect(touched(`d=/x; python -c "open('$d/a'); open('$(pick)')"`)).toBe("read /x/a, read?");
});

test("a literal write shows its content", () => {
  expect(effectsIn(`node -e "fs.writeFileSync('a', 'x\\ny')"`).at(-1).content).toEqual({
    text: "x\ny",
    whole: true,
  });
});

test("a script on disk is read as a file, and not looked into", () => {
  expect(touched("echo 'open(\"/a\")' > s.py; python s.py")).toBe("write /repo/s.py, read /repo/s.py");
});
