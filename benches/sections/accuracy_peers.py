"""Multi-label accuracy, against TF-IDF and linear SVMs."""

from benches.peers import svm
from benches.product import TrainedModel
from benches.queries import read_labelled
from benches.report import Table
from benches.settings import Settings

DATA_SET = "nlupp-banking"


def run(settings: Settings) -> Table:
    data = settings.data / DATA_SET
    train, test = read_labelled(data / "train.tsv"), read_labelled(data / "test.tsv")
    ours = TrainedModel.of(settings, DATA_SET).evaluate(data / "test.tsv", "micro_f1")
    tuning = svm.tune(train)
    theirs = svm.micro_f1(tuning, train, test)
    return Table(
        f"Multi-label accuracy on {DATA_SET}",
        ["Model", "Micro-F1"],
        [["intentd, default", f"{ours:.1%}"], ["TF-IDF + LinearSVC, one-vs-rest", f"{theirs:.1%}"]],
        [
            f"{len(train):,} training queries and {len(test):,} test queries, one seed.",
            f"The SVM has C = {tuning.cost:g} and {tuning.class_weight or 'equal'} class weights, "
            f"chosen on {svm.HELD_OUT_SHARE:.0%} of the training queries, then fitted to all.",
        ],
    )
