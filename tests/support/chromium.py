"""How tests start Chromium."""

# It keeps only the last list that it is given, so Playwright's own are named again.
_PLAYWRIGHTS = """AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter
NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch
SuppressFullscreenFromUnfocusedView TcpPortRandomizationWin ThirdPartyStoragePartitioning""".split()
# Pages that it draws for an address bar which nobody sees. They are a third of its start.
_UNSEEN = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup"]
LEAN = [f"--disable-features={','.join(_PLAYWRIGHTS + _UNSEEN)}"]
