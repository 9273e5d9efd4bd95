# shellcheck shell=bash
# Completes shaderctl and shaderd. It reads their --help, so it cannot fall behind.

# The values that an option's line of help lists, as "32|64" or as "urgent, normal or background".
_shaderd_choices() {
    local bars='^ *([^ ]+\|[^ ]+)' words='^ *[A-Z]+ +(([a-z]+, )+[a-z]+ or [a-z]+)'
    if [[ $1 =~ $bars || $1 =~ $words ]]; then
        local list=${BASH_REMATCH[1]/ or / }
        echo "${list//[|,]/ }"
    fi
}

_shaderd() {
    local program=${1/#\~\//$HOME/} current=$2 previous=$3 help commands command='' word row words=''
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    help=$("$program" --help 2>/dev/null) || return
    commands=$(sed -n 's/^shaderctl \([a-z-]*\).*/\1/p' <<<"$help")
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ -n $command || -z $word || $'\n'$commands$'\n' != *$'\n'"$word"$'\n'* ]] || command=$word
    done
    if [[ -n $command ]]; then
        help=$("$program" "$command" --help 2>/dev/null)
    else
        help=${help%%$'\n'shaderctl *}
    fi

    if [[ $previous == --target ]]; then
        words=$("$program" targets 2>/dev/null | grep -o '^gfx[0-9a-z]*')
    elif [[ $previous == --* && $help =~ \ "$previous"\ ([^ ][^$'\n']*) ]]; then
        row=${BASH_REMATCH[1]}
        words=$(_shaderd_choices "$row")
    elif [[ $current == -* ]]; then
        words=$(sed -n 's/^  \(-., \)\?\(--[^ ]*\).*/\2/p' <<<"$help")
    elif [[ -z $command ]]; then
        words=$commands
    elif [[ $previous == "$command" ]]; then
        words=$(_shaderd_choices "$(sed -n "s/^shaderctl $command //p" <<<"$help")")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

# With no word to offer, file names are completed.
complete -o default -F _shaderd shaderctl shaderd
