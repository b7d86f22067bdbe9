# Registers two tasks for the current user: a session every 30 minutes, and a backup every day.
# This script has not been run on Windows.
#   .\windows-tasks.ps1 -Venv C:\greenroom\.venv -Folder C:\greenroom\home
param(
    [Parameter(Mandatory)] [string] $Venv,
    [Parameter(Mandatory)] [string] $Folder
)
$ErrorActionPreference = 'Stop'

$program = (Resolve-Path (Join-Path $Venv 'Scripts\greenroom.exe')).Path
$Folder = (Resolve-Path $Folder).Path
$settings = New-ScheduledTaskSettingsSet -MultipleInstances IgnoreNew -StartWhenAvailable `
    -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries

function Register-Greenroom($Name, $Arguments, $Trigger) {
    $action = New-ScheduledTaskAction -Execute $program -Argument $Arguments -WorkingDirectory $Folder
    Register-ScheduledTask -TaskName $Name -Action $action -Trigger $Trigger -Settings $settings -Force
}

Register-Greenroom 'Greenroom' 'run --once' `
    (New-ScheduledTaskTrigger -Once -At (Get-Date) -RepetitionInterval (New-TimeSpan -Minutes 30))
Register-Greenroom 'Greenroom backup' 'backup --keep 14' (New-ScheduledTaskTrigger -Daily -At '04:17')
