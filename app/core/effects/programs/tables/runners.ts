import type { Table } from "../grammar.ts";

/** Programs that run another command, shell text or a program in some language. */
export const RUNNERS: Table = {
  sudo: `-u,--user= -g,--group= -h,--host= -p,--prompt= -C,--close-from= -D,--chdir=cwd -T= -U= -r= -t=
    --preserve-env=? -l,--list,-v,--validate:inert <command>`,
  doas: "-u= -C= <command>",
  "su|runuser": "-c,--command=script -s,--shell= -u,--user= -g,--group=",
  env: "+posix -u,--unset= -C,--chdir=cwd -S,--split-string= -P=",
  "cross-env": "<command>",
  timeout: "-s,--signal= -k,--kill-after= <data> <command>",
  "nohup|setsid|builtin|busybox|unbuffer|chronic|noglob|nocorrect|fakeroot": "<command>",
  nice: "-n,--adjustment= <command>",
  ionice: "-c,--class= -n,--classdata= <command>",
  time: "-f,--format= -o,--output=write <command>",
  command: "<command>",
  exec: "-a= <command>",
  stdbuf: "-i,--input= -o,--output= -e,--error= <command>",
  "taskset|chrt": "<data> <command>",
  flock: "-w,--timeout,--wait= -E= -c,--command=script <data> <command>",
  caffeinate: "-t= -w= <command>",
  "strace|ltrace": "-e= -o=write -p= -s= -u= -E= <command>",
  valgrind: "<command>",
  "xvfb-run": "-n= -s,--server-args= -e= -f= <command>",
  script: "-c,--command=script",
  watch: "+posix -n,--interval= -d=?",
  xargs: `+posix -I= -J= -i,--replace=? -n,--max-args= -P,--max-procs= -L= -l=? -d,--delimiter= -s,--max-chars=
    -E= -e=? -a,--arg-file=read`,
  parallel: "+posix -j,--jobs= -n,-N= -I=",
  dotenv: "-e,-f= -v= -c=? <command>",
  direnv: "<subcommand>",
  "direnv exec": "<data> <command>",

  "sh|bash|zsh|dash|ksh|ash|fish": "+posix -o,-O= --rcfile,--init-file=read",
  python: "+posix -c,-m=:final -W= -X=",
  "node|tsx|ts-node": `+posix -e,--eval= -p,--print= -pe= -r,--require= --import= --loader= --input-type=
    --env-file= -C,--conditions= --test-reporter= --test-name-pattern=`,
  deno: "+posix -c,--config= <subcommand>",
  ruby: "+posix -e= -r= -I= -C=cwd -E= -i=? -F=? -0=?",
  perl: "+posix -e,-E= -I= -M,-m=? -i=? -F=? -C=? -x=?",
  php: "+posix -r= -d= -f= -S= -t=",

  "venv|virtualenv": "+quiet -p,--python= --prompt= <write>",
  "json.tool": "--indent= <read> <write>",
  "make|gmake": "-C,--directory=cwd -f,--file= -j,--jobs=? -I= -o= -W=",
  "gcc|g++|cc|c++|clang|clang++|rustc": "+words -o=write -I= -L= -D= -l= -x= -include=",
  pytest: "-k= -m= -p= -c= -o= -n= -W= -r= --maxfail= --tb= --deselect= --ignore= --rootdir=",
  "pre-commit": "<subcommand>",
  lefthook: "<subcommand>",
  thymus: "<subcommand>",
};
