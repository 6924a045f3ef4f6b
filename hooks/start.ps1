# Run the named hook where there is no sh. `start` is the twin of this, and explains hooks.json.
param($Hook)
$OutputEncoding = [Text.UTF8Encoding]::new($false)
$text = [IO.StreamReader]::new([Console]::OpenStandardInput(), $OutputEncoding).ReadToEnd()
$sign = @{ carry = 'loccit:(worker|dispatcher)'; approve = 'scripts' }[$Hook]
if ($text -cnotmatch $sign) { exit 0 }
$python = & "$PSScriptRoot/../scripts/_python.ps1" -Quiet
if (-not $python) { exit 0 }
$env:LOCCIT_HOOK_SHELL = 'powershell'
# Written directly, because PowerShell's own output may wrap a long line.
[Console]::Out.Write(-join ($text | & $python -X utf8 "$PSScriptRoot/$Hook.py"))
exit $LASTEXITCODE
