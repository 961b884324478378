# Read by every non-interactive bash through BASH_ENV: runs the case's own start-up file, then seeds $RANDOM.
# The groups discard stderr so that `bash -x` traces none of this.

if { [[ -n ${HARNESS_PIN_BASH_ENV-} ]]; } 2>/dev/null; then
    {
        # Bash expands the name as if it stood in double quotes, and does not look for it on the PATH.
        eval "_harness_own=\"$HARNESS_PIN_BASH_ENV\""
        case $_harness_own in
            '~/'*) _harness_own=${HOME-}/${_harness_own#'~/'} ;;
            /*) ;;
            *) _harness_own=./$_harness_own ;;
        esac
    } 2>/dev/null
    if { [[ -f $_harness_own ]]; } 2>/dev/null; then
        . "$_harness_own"
    fi
    { unset _harness_own; } 2>/dev/null
fi

# Each command ends with $_, which keeps its value: scripts read it to tell whether they are sourced.
{
    [[ -z ${HARNESS_PIN_RANDOM-} ]] || printf -v RANDOM '%s%.0s' "$HARNESS_PIN_RANDOM" "$_"
    [[ -z ${HARNESS_PIN_LOG-} ]] || printf 'bash\n%.0s' "$_" >>"$HARNESS_PIN_LOG" || : "$_"
} 2>/dev/null
