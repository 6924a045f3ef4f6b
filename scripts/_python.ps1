# Return the path of a Python that can run Loccit, or say that there is none. _python.sh is its twin.
param([switch]$Quiet)
$ErrorActionPreference = 'SilentlyContinue'
$utf8 = [Text.UTF8Encoding]::new($false)

# Running a candidate is the only sure test: Windows has a `python3` that merely points to the Store.
# The path comes back as hexadecimal digits, which no code page changes.
$probe = 'import os, sys; sys.version_info >= (3, 10) or sys.exit(1); print(os.fsencode(sys.executable).hex())'

function Test-Python($program, $options = @()) {
    if (-not $program -or -not [IO.File]::Exists($program)) { return }
    try { $digits = $null | & $program @options -I -S -c $probe 2>$null } catch { return }
    if ($LASTEXITCODE -eq 0 -and $digits -match '^([0-9a-f]{2})+$') {
        $utf8.GetString([byte[]]@(foreach ($pair in [regex]::Matches($digits, '..')) { "0x$pair" }))
    }
}

function Test-Recorded($record) {
    if ([IO.File]::Exists($record)) { Test-Python ([IO.File]::ReadAllText($record, $utf8).Trim()) }
}

function Get-Programs($start, $rest) {
    # A relative entry would run a program from the working folder.
    $folders = $env:PATH.Split([IO.Path]::PathSeparator) + "$HOME/.local/bin" -match '^([A-Za-z]:)?[\\/]'
    foreach ($folder in $folders) {
        if (-not [IO.Directory]::Exists($folder)) { continue }
        try { [IO.Directory]::GetFiles($folder, "$start*") -match "[\\/]$start$rest(\.exe)?$" } catch {}
    }
}

function Find-Python {
    if ($found = Test-Recorded "$PSScriptRoot/.python") { return $found }
    foreach ($version in '3?', '3\.[1-9][0-9]') {
        foreach ($program in Get-Programs 'python' $version) { if ($found = Test-Python $program) { return $found } }
    }
    foreach ($program in Get-Programs 'py') { if ($found = Test-Python $program @('-3')) { return $found } }
    foreach ($program in Get-Programs 'uv') {
        # The working folder may be someone else's, so nothing in it may choose the interpreter.
        $managed = $null | & $program python find --directory $PSScriptRoot --system --no-project '>=3.10' 2>$null
        if ($found = Test-Python $managed) { return $found }
    }
    $cache = $env:LOCCIT_CACHE_DIR
    if (-not $cache) { $cache = "$env:LOCALAPPDATA/loccit" }
    Test-Recorded "$cache/python"
}

if ($env:LOCCIT_PYTHON) {
    $python = Test-Python $env:LOCCIT_PYTHON
    $problem = 'LOCCIT_PYTHON names no Python 3.10 or later. Set it to the full path of one, or unset it.'
} else {
    $python = Find-Python
    $problem = 'Loccit needs Python 3.10 or later, and found none. Install one from python.org or with ' +
        '`uv python install`. If you have one, set LOCCIT_PYTHON to its full path.'
}
if ($python) { return $python }
if (-not $Quiet) { [Console]::Error.WriteLine($problem) }
