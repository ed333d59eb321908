# shellcheck shell=bash
# Completion for bash. The command itself knows its words: see help_complete in apps/cli/help.h.
_weir() {
    local line=${COMP_LINE:0:COMP_POINT} piece words=('') answer
    # Bash also splits words at = and :, so join the pieces that have no blank between them.
    for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
        [[ $line != [[:blank:]]* ]] || words+=('')
        line=${line#"${line%%[![:blank:]]*}"}
        words[-1]+=${line:0:${#piece}}
        line=${line:${#piece}}
    done
    mapfile -t answer < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)
    COMPREPLY=("${answer[@]:1}")
    COMPREPLY=("${COMPREPLY[@]%%$'\t'*}")
    COMPREPLY=("${COMPREPLY[@]#"${words[-1]%"$2"}"}")
    # If no word fits, bash then completes a file's name in its own way, with any quoting.
    [[ ${answer[0]-} == words ]] || compopt -o default
}
complete -F _weir weir
