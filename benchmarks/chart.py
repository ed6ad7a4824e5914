"""Draws accuracy against speed for the README."""

from benchmarks.accuracy import SETS


def draw(scores, speeds, path):
    import matplotlib

    matplotlib.use("agg")
    from matplotlib import pyplot, ticker

    rates = {row["tool"]: row["abstracts/s"] for row in speeds}
    figure, axes = pyplot.subplots(figsize=(7, 3.8), layout="constrained")
    for row in (row for row in scores if row["tool"] in rates):
        point = rates[row["tool"]], sum(row[name] for name in SETS) / len(SETS)
        is_ours = row["tool"] == "ucphrase-index"
        colour = "#0b62b3" if is_ours else "#5c6670"
        axes.scatter(*point, s=110 if is_ours else 55, color=colour, zorder=3)
        weight = "bold" if is_ours else "normal"
        axes.annotate(
            row["tool"],
            point,
            (0, -16 if row["tool"] == "YAKE" else 9),  # It lies just under spaCy.
            textcoords="offset points",
            ha="center",
            color=colour,
            weight=weight,
        )
    axes.set(xscale="log", xmargin=0.15, ylim=(0, 30), ylabel="Mean F1@10 on eight gold sets")
    axes.set_xlabel("Abstracts tagged a second on two cores (log scale)")
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,g}"))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.savefig(path, dpi=130, metadata={"Software": None})
