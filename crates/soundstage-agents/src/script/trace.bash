# Runs `text` in the state that the block before it left, and records which line it is at.
# This must work in bash 3.2, and whatever options, functions and IFS the text sets.

# The variables that belong to the user rather than to bash or to us.
__soundstage_names() {
  builtin compgen -v | while IFS= builtin read -r __soundstage_name; do
    case $__soundstage_name in
      BASH_ENV) ;;
      __soundstage_* | BASH | BASH_* | BASHOPTS | BASHPID | COMP_WORDBREAKS | DIRSTACK | EPOCHSECONDS | \
        EPOCHREALTIME | EUID | FUNCNAME | GROUPS | HISTCMD | LINENO | PIPESTATUS | PPID | PWD | RANDOM | \
        SECONDS | SHELLOPTS | SHLVL | SRANDOM | UID | _) continue ;;
    esac
    builtin printf '%s ' "$__soundstage_name"
  done
}

# Writes a script that brings a new shell to this one's state.
__soundstage_save() (
  builtin trap - DEBUG ERR
  builtin set +eu
  # A folder that is gone is replaced by another that is gone, never by one with files in it.
  builtin printf 'cd -- %q || { mkdir "$__soundstage_folder/gone"; cd "$_"; rmdir "$PWD"; }\n' "$PWD"
  for ((__soundstage_i = ${#DIRSTACK[@]} - 1; __soundstage_i > 0; __soundstage_i--)); do
    builtin printf 'pushd -n %q\n' "${DIRSTACK[__soundstage_i]}"
  done
  builtin printf '%s\n' 'unset -v $(__soundstage_names)'
  builtin eval "builtin declare -p $(__soundstage_names)"
  builtin umask -p
  builtin shopt -p
  builtin unset -f __soundstage_{names,save,locate,step,fail}
  builtin declare -f
) >|"$__soundstage_folder/state"

# Sets __soundstage_line to the innermost line of the text that led to the trap.
__soundstage_locate() {
  builtin local frame
  for ((frame = 2; frame < ${#BASH_SOURCE[@]}; frame++)); do
    if [[ ${BASH_SOURCE[frame]} == "$__soundstage_folder/text" ]]; then
      __soundstage_line=${BASH_LINENO[frame - 1]}
      return 0
    fi
  done
  return 1
}

# Before each command. A command substitution, which runs without -e, counts as its outer command.
__soundstage_step() {
  [[ -z ${__soundstage_over-} && ($BASH_SUBSHELL == 0 || $- == *e*) ]] || return 0
  # This is also called for the ERR trap of a subshell, whose own last line says more.
  builtin local before=${__soundstage_line-0} chain
  [[ $BASH_COMMAND != '( '* ]] && __soundstage_locate || return 0
  # -e overlooks a failure on the left of `&&`, so the command after such a chain looks at its status.
  if [[ $1 != 0 && $- == *e* && ${FUNCNAME[1]} == source ]]; then
    for chain in "${__soundstage_chains[@]}"; do
      if ((${chain%-*} <= before && before <= ${chain#*-} && ${chain#*-} < __soundstage_line)); then
        __soundstage_over=1
        builtin echo "$before $1" >|"$__soundstage_folder/failed"
        builtin exit "$1"
      fi
    done
  fi
  # Writing over the last line, without truncating, leaves a whole one whenever we are killed.
  builtin printf '%-10s' "$__soundstage_line" 1<>"$__soundstage_folder/line" || :
  # The text may have an EXIT trap of its own, so the state is saved before it leaves.
  case $BASH_SUBSHELL:$BASH_COMMAND in
    0:exit | '0:exit '*) __soundstage_over=1 && __soundstage_save || : ;;
    '0:exec '*) __soundstage_save || : ;;
  esac
}

# After a failing command. For a subshell, the line within it is already on record.
__soundstage_fail() {
  [[ -z ${__soundstage_over-} && $- == *e* ]] || return 0
  if [[ $BASH_COMMAND != '( '* ]] && __soundstage_locate; then
    builtin echo "$__soundstage_line $1" >|"$__soundstage_folder/failed" || :
  fi
  __soundstage_over=1
}

. "$__soundstage_folder/state" >/dev/null 2>&1
# "$_" comes last so that it keeps its value, and the redirection keeps `set -x` quiet about us.
builtin trap '{ __soundstage_step "$?" "$_"; } 2>/dev/null' DEBUG
builtin trap '{ __soundstage_fail "$?" "$_"; } 2>/dev/null' ERR
builtin set -ET "$__soundstage_options" -o pipefail
. "$__soundstage_folder/text"
{ __soundstage_status=$? && __soundstage_save; builtin exit "$__soundstage_status"; } 2>/dev/null
