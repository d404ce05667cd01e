/// What an evaluation assumes beyond the model file. The default assumes nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conditions {
    /// Replaces the model's own thresholds, as a request can.
    pub threshold: Option<f32>,
    /// A label of the data that marks queries to refuse, besides the model's own such label.
    /// If the model has never seen it, its rows count only towards [`crate::Abstention`].
    pub out_of_scope: Option<String>,
}
