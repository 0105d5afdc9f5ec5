//! The verdict, case by case and on random reports.
