# Makes a manual page from a template. Its line @HELP@ stands for what $PROGRAM --help prints, and its line @HEADER@ for
# the file $HEADER as it is. Usage: awk -v version=VERSION -v out=PAGE -f page.awk TEMPLATE

function emit(line) {
    print line > out
}

function escape(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return text ~ /^[.']/ ? "\\&" text : text
}

# "  -o, --output OUT   the file to write". A long form may leave just one space before the help.
function emit_option(line,    name, value) {
    match(line, /^  (-., )?--[^ ]+/)
    name = substr(line, 3, RLENGTH - 2)
    line = substr(line, RLENGTH + 1)
    if (match(line, /^ [^ ]+/)) {
        value = " \\fI" escape(substr(line, 2, RLENGTH - 1)) "\\fR"
        line = substr(line, RLENGTH + 1)
    }
    sub(/^ +/, "", line)
    emit(".TP")
    emit("\\fB" escape(name) "\\fR" value)
    emit(escape(line))
}

# The template has its own synopsis and exit status, so only options, commands and their descriptions are taken.
function emit_help(    command, line, options, commands) {
    command = "\"$PROGRAM\" --help"
    while ((command | getline line) > 0) {
        if (line ~ /^  -/) {
            emit_option(line)
            options++
        } else if (line ~ /^shaderctl /) {
            if (!commands++)
                emit(".SH COMMANDS")
            emit(".SS " escape(line))
        } else if (sub(/^  +/, "", line)) {
            emit(escape(line))
        }
    }
    if (close(command) != 0 || !options)
        exit 1
}

function emit_header(    line) {
    emit(".EX")
    while ((getline line < ENVIRON["HEADER"]) > 0)
        emit(escape(line))
    emit(".EE")
}

$0 == "@HELP@" { emit_help(); next }
$0 == "@HEADER@" { emit_header(); next }
{ gsub(/@VERSION@/, version); emit($0) }
