import type { Table } from "../grammar.ts";

const CONTEXT = "-A,--after-context= -B,--before-context= -C,--context= -m,--max-count=";
const PATTERNS = "-e,--regexp=:patterned -f,--file=read:patterned";

/** Programs that read the content of files, and the shell's builtins. */
export const TEXT: Table = {
  "cat|rev|more|zmore|view|glow|pygmentize|highlight|most|ul|basenc|uuencode": "<read>",
  tac: "-s,--separator= <read>",
  less: "-p,--pattern= -x= <read>",
  bat: "-l,--language= -r,--line-range= --style= --theme= --paging= <read>",
  "head|tail": "-n,--lines= -c,--bytes= -s,--sleep-interval= --pid= <read>",
  nl: "-b= -s= -w= -n= -v= -i= <read>",
  cut: "-d,--delimiter= -f,--fields= -c,--characters= -b,--bytes= --output-delimiter= <read>",
  sort: "-k,--key= -t,--field-separator= -o,--output=write -S,--buffer-size= -T,--temporary-directory= <read>",
  uniq: "-f,--skip-fields= -s,--skip-chars= -w,--check-chars= <read> <write>",
  shuf: "-n,--head-count= -i,--input-range= -o,--output=write -e,--echo:inert <read>",
  paste: "-d,--delimiters= <read>",
  join: "-t= -1= -2= -j= -o= -a= -v= -e= <read>",
  column: "-s,--separator= -c= -o,--output-separator= -N= <read>",
  "fold|fmt|pr|expand|unexpand": "-w,--width= <read>",
  split: "-l,--lines= -b,--bytes= -n,--number= -a,--suffix-length= -C= <read> <data>",
  iconv: "-f,--from-code= -t,--to-code= -o,--output=write <read>",
  strings: "-n,--bytes= -t,--radix= -e,--encoding= <read>",
  xxd: "-l,-len= -s,-seek= -c,-cols= -g= -o= -ps <read> <write>",
  od: "-A= -t= -j= -N= -w=? <read>",
  "hexdump|hd": "-n= -s= -e= <read>",
  "base64|base32": "-w,--wrap= -b= -o,--output=write <read>",
  "comm|sdiff|diff3": "<read>",
  cmp: "-n,--bytes= -i,--ignore-initial= <read>",
  "diff|colordiff": `-r,--recursive:recursive -U= -C= -x,--exclude= -X,--exclude-from=read -I= -W,--width=
    -L,--label= <read>`,
  // These print a number or a digest, which is no more the file's content than its size is.
  "wc|cksum|md5|md5sum|sha1sum|sha256sum|sha512sum|b2sum|file|stat|du": "+digest",
  shasum: "+digest -a,--algorithm=",

  "grep|zgrep": `${CONTEXT} ${PATTERNS} -r,-R,--recursive,--dereference-recursive:recursive --include=names
    --exclude= --exclude-dir= --exclude-from=read -d,--directories=:recursive?recurse -D,--devices= --color,--colour=? --label=
    --binary-files= <pattern> <read>`,
  rg: `+recursive +filters ${CONTEXT} ${PATTERNS} -g,--glob,--iglob=names -t,--type= -T,--type-not= --type-add= -r,--replace=
    -j,--threads= -M,--max-columns= -d,--max-depth= -E,--encoding= --color= --colors= --sort= --sortr= --engine=
    --context-separator= --path-separator= --max-filesize= --ignore-file= --pre= --files,--type-list:inert <pattern> <read>`,
  "ag|ack": `+recursive +filters ${CONTEXT} -G= --ignore,--ignore-dir= --depth= -g:inert <pattern> <read>`,
  sed: `+abbreviates -e,--expression=:patterned -f,--file=read:patterned -i,-I,--in-place=?:edit -l,--line-length=
    <pattern> <read>`,
  sd: "+edit -f,--flags= -n= -p,--preview:dry <data> <data> <read>",
  awk: "-F,--field-separator= -v,--assign= -f,--file=read:patterned -e,--source=:patterned -i,--include=",
  jq: `--arg=data=data --argjson=data=data --slurpfile=data=read --rawfile=data=read -f,--from-file=read:patterned
    --args,--jsonargs:literals --indent= -L= <pattern> <read>`,
  yq: "-o,--output-format= -p,--input-format= -I,--indent= --from-file=read --arg=data=data",
  openssl: `+words -in=read -inkey,-key,-signkey,-CA,-CAkey,-CAfile,-config= -out,-keyout=write -subj= -days=
    -newkey= -connect=fetch <subcommand>`,
  gpg: "-o,--output=write -r,--recipient= -u,--local-user= --keyserver=fetch",
  "ssh-keygen": "-f= -t= -b= -C= -N= -P=",

  printenv: "",
  "echo|printf": "+posix -v=",
  "test|true|false|:|sleep|exit|return|break|continue|wait|shopt|umask|ulimit|hash": "+quiet +posix",
  kill: "+quiet +posix +words -s= -n=",
  read: "+posix -a= -d= -n= -N= -p= -t= -u= -i=",
  "mapfile|readarray": "+posix -d= -n= -s= -u= -O=",
  "eval|source|trap|set": "+posix",
  basename: "-s,--suffix=",
  realpath: "--relative-to= --relative-base=",
  date: "-d,--date= -r,--reference= -I=?",
};
