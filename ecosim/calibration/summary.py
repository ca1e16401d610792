"""A calibration's state in a few lines."""

from ecosim.calibration.results import DIED_OUT, NO_VALUE, Calibration


def facts(fit: Calibration) -> dict[str, str]:
    settings, counts = fit.folder.settings, fit.counts()
    method = f"{settings.rounds} sequential rounds" if settings.rounds > 1 else "rejection"
    among = [f"{count:,} {name}" for name in (DIED_OUT, NO_VALUE) if (count := counts.pop(name))]
    runs = ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)
    found = {
        "fits": ", ".join(fit.folder.priors),
        "method": f"{method}, then {settings.checks:,} checks" if settings.checks else method,
        "seed": str(fit.seed),
        "runs": f"{runs}; of these, {' and '.join(among)}" if among else runs,
    }
    if fit.finished:
        adjusted = "adjusted" if settings.adjust and not fit.evidence.out_of_reach else "not adjusted"
        found["posterior"] = (
            f"{len(fit.evidence.kept.rows):,} draws ({fit.effective_draws:,.0f} effective), {adjusted}"
        )
    return found


def summary(fit: Calibration, *, diagnoses: bool = True) -> str:
    lines = [f"{name:<10}{text}" for name, text in ({"folder": fit.path} | facts(fit)).items()]
    if fit.finished:
        table = fit.summary().rename(columns={"low": "5 %", "high": "95 %"}).rename_axis(None)
        lines += ["", table.loc[:, (table != "").any()].to_string(float_format="{:.4g}".format)]
        lines += [f"\n{diagnosis}" for diagnosis in fit.diagnoses if diagnoses]
    return "\n".join(lines)
