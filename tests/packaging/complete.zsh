# Usage: zsh -f complete.zsh LINE FOLDER
# Prints what zsh offers for LINE with the completions in FOLDER. That takes a terminal.
zmodload zsh/zpty
export FOLDER=$2 OFFERS=$HOME/offers TERM=vt100
: >$OFFERS

cat >$HOME/.zshrc <<'SETUP'
fpath=($FOLDER $fpath)
autoload compinit && compinit -u
compadd() {
  local -a found
  if [[ ${@[1,(i)(-|--)]} != *-[OAD]\ * ]]; then
    builtin compadd -O found "$@"
    (( $#found )) && print -rl -- $found >>$OFFERS
  fi
  builtin compadd "$@"
}
comppostfuncs=(finish)
finish() { kill -KILL $$ }
PS1=ready
SETUP

zpty shell zsh -d -i
zpty -r shell output '*ready*'
zpty -w -n shell "$1"$'\t'
while zpty -r shell output; do :; done
sort -u $OFFERS
