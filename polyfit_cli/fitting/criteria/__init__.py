"""The rules that select an order and a lambda. Each is a record, and a line in this registry."""

from polyfit_cli.fitting.criteria import cross_validation, evidence, information

CRITERIA = {
    criterion.name: criterion
    for criterion in (
        cross_validation.VALIDATION,
        cross_validation.LOO,
        cross_validation.KFOLD,
        information.MDL,
        information.AICC,
        information.BIC,
        evidence.EVIDENCE,
    )
}
