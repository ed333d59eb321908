#compdef weir
# Completion for zsh. The command itself knows its words: see help_complete in apps/cli/help.h.
local -a answer offers
local found=1
answer=("${(@f)$(${(Q)~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
offers=("${(@)${(@)answer[2,-1]//:/\\:}/$'\t'/:}")
_describe weir offers && found=0
if [[ $answer[1] != words ]]; then
    compset -P 1 '--[^=]#='
    _files && found=0
fi
return found
