# Completion for fish. The command itself knows its words: see help_complete in apps/cli/help.h.
function __weir_answer
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set words[1] (string replace -r '^~/' $HOME/ -- $words[1])
    command -q $words[1]; and command $words[1] --complete $words[2..] "$word"
end
complete -c weir -f -a '(__weir_answer)[2..]'
complete -c weir -F -n 'not contains words (__weir_answer)[1]'
