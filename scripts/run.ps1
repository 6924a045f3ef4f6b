# Run any Loccit command from PowerShell, with whichever Python can: `./scripts/run.ps1 --help`.
$OutputEncoding = [Text.UTF8Encoding]::new($false)
try { [Console]::OutputEncoding = $OutputEncoding } catch {}  # There may be no console.
$python = & "$PSScriptRoot/_python.ps1"
if (-not $python) { exit 2 }

# Windows PowerShell drops empty arguments and splits one that holds a double quote, so all travel as one word.
$words = foreach ($word in $args) { ($word -join ',') + [char]0 }
$packed = '--packed=' + [Convert]::ToBase64String($OutputEncoding.GetBytes(-join $words))
if ($MyInvocation.ExpectingInput) {
    $input | & $python "$PSScriptRoot/run.py" $packed
} else {
    & $python "$PSScriptRoot/run.py" $packed
}
exit $LASTEXITCODE
