# Read by every non-interactive bash through BASH_ENV: runs the case's own start-up file, then seeds $RANDOM.
# The groups discard stderr so that `bash -x` traces none of this.

{
    # Bash expands the name as if it stood in double quotes, and does not look for it on the PATH.
    eval "_harness_own=\"${HARNESS_PIN_BASH_ENV-}\""
    case $_harness_own in
        '~/'*) _harness_own=${HOME-}/${_harness_own#'~/'} ;;
        /*) ;;
        *) _harness_own=./$_harness_own ;;
    esac
    [[ -f $_harness_own ]] || _harness_own=
} 2>/dev/null

if { [[ -n $_harness_own ]]; } 2>/dev/null; then
    . "$_harness_own"
fi

{
    _harness_applied=
    if [[ -n ${HARNESS_PIN_RANDOM-} ]]; then
        RANDOM=$HARNESS_PIN_RANDOM
        # A script that never names the variable is taken for a wrapper, and the program it starts must answer.
        _harness_script=${BASH_EXECUTION_STRING-}
        if [[ -z $_harness_script && -f $0 ]]; then
            IFS= read -r -d '' _harness_script <"$0" || :
        fi
        if [[ -z $_harness_script || " $_harness_script " == *[![:upper:]_]RANDOM[![:upper:]_]* ]]; then
            _harness_applied=random
        fi
    fi
    echo "bash $_harness_applied" >>"${HARNESS_PIN_LOG:-/dev/null}" || :
    unset _harness_own _harness_applied _harness_script
} 2>/dev/null
