mod abstention;
mod calibration;
mod comparison;
mod marking;
mod report;
mod scikit_learn;
mod scripted;
