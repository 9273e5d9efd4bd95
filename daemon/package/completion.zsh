#compdef shaderctl shaderd
# Completes shaderctl and shaderd. It reads their --help, so it cannot fall behind.

local program=${(Q)words[1]/#\~\//$HOME/} line action
local -a help commands chosen targets specs match mbegin mend

help=("${(@f)$($program --help 2>/dev/null)}")
commands=(${${${(M)help:#shaderctl *}#shaderctl }%% *})
chosen=(${${words[2,CURRENT-1]}:*commands})
if (($#chosen)); then
    help=("${(@f)$($program $chosen[1] --help 2>/dev/null)}")
else
    help=("${(@)help[1,${help[(i)shaderctl *]}-1]}")
fi

for line in $help; do
    [[ $line == (#b)'  '(-?', '|)(--[^ ]##)' '([^ ]#)' '#(*) ]] || continue
    local letter=${match[1]%,*} name=$match[2] value=$match[3] text=${match[4]//(#m)[][:\\]/\\$MATCH}
    if [[ $name == --target ]]; then
        targets=($($program targets 2>/dev/null))
        action="(${(M)targets[@]:#gfx*})"
    elif [[ $value == *\|* ]]; then
        action="(${value//\|/ })"
    elif [[ $text == (#b)(([a-z]##', ')##[a-z]##' or '[a-z]##)* ]]; then
        action="(${${match[1]/ or / }//,/})"
    else
        action=_files
    fi
    specs+=("*${name}[$text]${value:+:${value//:/\\:}:$action}")
    [[ -z $letter ]] || specs+=("${letter}[$text]${value:+:$value:$action}")
done

if (($#commands)); then
    specs+=("1:command:($commands)")
    line=${(M)help:#shaderctl [^ ]## [a-z]##\|*}
    [[ -z $line ]] || specs+=("2:action:(${${${(s: :)line}[3]}//\|/ })")
    specs+=('*:file:_files')
fi
_arguments $specs
