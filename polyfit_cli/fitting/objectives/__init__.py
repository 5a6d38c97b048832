"""What a fit can minimise. Each objective is a file here, and a line in this registry."""

from polyfit_cli.fitting.objectives import lasso, least_squares, minimax, robust

OBJECTIVES = {
    objective.name: objective
    for objective in (
        least_squares.LEAST_SQUARES,
        lasso.LASSO,
        robust.ROBUST,
        minimax.MINIMAX,
    )
}
