import type { Table } from "../grammar.ts";

/** Programs that talk to other hosts. */
export const NETWORK: Table = {
  curl: `-o,--output= --output-dir= --url= -X,--request= -H,--header= -d,--data,--data-binary,--data-ascii=
    --data-raw= --data-urlencode= --json= -F,--form= --form-string= -T,--upload-file=read -K,--config=read
    -u,--user= -A,--user-agent= -e,--referer= -b,--cookie= -c,--cookie-jar=write -D,--dump-header=write
    --trace,--trace-ascii,--stderr=write -w,--write-out= -x,--proxy= -U,--proxy-user= --noproxy= -m,--max-time=
    --connect-timeout= --retry= --retry-delay= --retry-max-time= --max-redirs= --max-filesize= --limit-rate=
    -r,--range= -C,--continue-at= -z,--time-cond= -y= -Y= -E,--cert= --key= --cacert= --capath= --resolve=
    --connect-to= --proto= --proto-redir= --interface= --unix-socket= --oauth2-bearer= --aws-sigv4= --ciphers=
    --url-query= --netrc-file= --socks5,--socks5-hostname= -h,--help,-V,--version:inert`,
  wget: `+abbreviates -O,--output-document= -P,--directory-prefix= -o,--output-file,-a,--append-output=write
    -i,--input-file=read --post-file,--body-file=read --post-data,--body-data= --method= --header= -t,--tries=
    -T,--timeout= -w,--wait= --waitretry= -U,--user-agent= --user= --password= -e,--execute= -l,--level=
    -A,--accept= -R,--reject= -D,--domains= --referer= --limit-rate= --progress= --cut-dirs= -nv -nc -nd -np -nH`,
  aria2c: "-d,--dir=cwd -o,--out= -x= -s= -j= <fetch>",
  "http|https|xh": "-o,--output= -a,--auth= -A,--auth-type= -p,--print= --timeout= --session=",
  ssh: "+posix -i= -p= -l= -o= -F= -J= -L= -R= -D= -b= -c= -E= -e= -m= -O= -S= -W= <fetch> <data>",
  sftp: "-i= -P= -o= -F= -J= -b=read <fetch>",
  scp: "-i= -P= -o= -F= -J= -c= -l= -S=",
  rsync: `-e,--rsh= --exclude= --include= --exclude-from,--include-from,--files-from=read -f,--filter= --chmod=
    --chown= --rsync-path= --port= --bwlimit= --timeout= --max-size= --min-size= --link-dest= --backup-dir=
    --suffix= -T,--temp-dir= --log-file=write --out-format= --info= --password-file= --max-delete=
    --compare-dest= --copy-dest= --partial-dir=`,
  "nc|ncat|netcat": "-w= -p= -s= -q= -i= -x= -l,--listen:inert <fetch> <data>",
  "telnet|ftp": "<fetch> <data>",
  ping: "-c= -i= -W= -w= -s= -t= -I= <fetch>",
};
