//! Series that share some labels, and are scraped for as long as their owner lives.

use std::collections::HashMap;

use prometheus::core::Collector;
use prometheus::{Histogram, IntCounter, IntGauge, IntGaugeVec};
use prometheus::{HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry, Result};

pub struct Scope {
    registry: Registry,
    labels: HashMap<String, String>,
    collectors: Vec<Box<dyn Collector>>,
}

impl Scope {
    pub fn new(registry: &Registry, labels: &[(&str, &str)]) -> Self {
        let labels = labels.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Self { registry: registry.clone(), labels, collectors: Vec::new() }
    }

    pub fn counter(&mut self, name: &str, help: &str) -> Result<IntCounter> {
        self.add(IntCounter::with_opts(self.options(name, help))?)
    }

    pub fn counters(&mut self, name: &str, help: &str, by: &[&str]) -> Result<IntCounterVec> {
        self.add(IntCounterVec::new(self.options(name, help), by)?)
    }

    pub fn gauge(&mut self, name: &str, help: &str) -> Result<IntGauge> {
        self.add(IntGauge::with_opts(self.options(name, help))?)
    }

    pub fn gauges(&mut self, name: &str, help: &str, by: &[&str]) -> Result<IntGaugeVec> {
        self.add(IntGaugeVec::new(self.options(name, help), by)?)
    }

    pub fn histogram(&mut self, name: &str, help: &str, buckets: &[f64]) -> Result<Histogram> {
        let options = HistogramOpts::from(self.options(name, help)).buckets(buckets.into());
        self.add(Histogram::with_opts(options)?)
    }

    pub fn histograms(
        &mut self,
        name: &str,
        help: &str,
        buckets: &[f64],
        by: &[&str],
    ) -> Result<HistogramVec> {
        let options = HistogramOpts::from(self.options(name, help)).buckets(buckets.into());
        self.add(HistogramVec::new(options, by)?)
    }

    pub fn options(&self, name: &str, help: &str) -> Opts {
        Opts::new(name, help).const_labels(self.labels.clone())
    }

    pub fn add<C: Collector + Clone + 'static>(&mut self, collector: C) -> Result<C> {
        self.registry.register(Box::new(collector.clone()))?;
        self.collectors.push(Box::new(collector.clone()));
        Ok(collector)
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        for collector in self.collectors.drain(..) {
            _ = self.registry.unregister(collector);
        }
    }
}
