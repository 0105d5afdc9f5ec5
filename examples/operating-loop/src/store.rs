//! The durable store: the queue of jobs, which is also the record of delivery ids, and the tasks.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, OptionalExtension, Params, params};

use crate::error::Result;
use crate::job::Job;
use crate::task::Task;

const SET_UP: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    BEGIN;
    CREATE TABLE IF NOT EXISTS jobs (
        id INTEGER PRIMARY KEY,
        delivery TEXT NOT NULL UNIQUE,
        issue TEXT NOT NULL,
        job TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'queued',
        starts INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX IF NOT EXISTS jobs_by_state ON jobs (state);
    CREATE TABLE IF NOT EXISTS tasks (id INTEGER PRIMARY KEY, delivery TEXT NOT NULL UNIQUE, issue TEXT NOT NULL, task TEXT NOT NULL);
    CREATE INDEX IF NOT EXISTS tasks_by_issue ON tasks (issue);
    -- Whatever was running belonged to a process that is gone.
    UPDATE jobs SET state = 'queued' WHERE state = 'running';
    COMMIT;";

const CLAIM: &str = "
    UPDATE jobs SET state = 'running', starts = starts + 1
    WHERE id = (
        SELECT min(id) FROM jobs
        WHERE state = 'queued' AND issue NOT IN (SELECT issue FROM jobs WHERE state = 'running')
    )
    RETURNING job, starts > 1";

pub(crate) struct Store(Mutex<Connection>);

/// A job that a worker has taken.
pub(crate) struct Claim {
    pub(crate) job: Job,
    /// Whether an earlier process began it, and so may have made writes that the store does not know of.
    pub(crate) resumed: bool,
}

impl Store {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let connection = Connection::open(path)?;
        connection.execute_batch(SET_UP)?;
        Ok(Self(Mutex::new(connection)))
    }

    /// Queues the job, unless its delivery has come before. Says whether it did.
    pub(crate) fn enqueue(&self, job: &Job) -> Result<bool> {
        let sql = "INSERT INTO jobs (delivery, issue, job) VALUES (?, ?, ?) ON CONFLICT (delivery) DO NOTHING";
        let row = params![job.delivery, issue_of(job), serde_json::to_string(job)?];
        Ok(self.connection().execute(sql, row)? == 1)
    }

    /// Takes the oldest job of an issue that no worker is busy with.
    pub(crate) fn claim(&self) -> Result<Option<Claim>> {
        let row: Option<(String, bool)> =
            self.connection().query_row(CLAIM, [], |row| row.try_into()).optional()?;
        row.map(|(job, resumed)| Ok(Claim { job: serde_json::from_str(&job)?, resumed }))
            .transpose()
    }

    pub(crate) fn finish(&self, delivery: &str) -> Result<()> {
        self.connection()
            .execute("UPDATE jobs SET state = 'finished' WHERE delivery = ?", [delivery])?;
        Ok(())
    }

    pub(crate) fn unfinished(&self) -> Result<u32> {
        let sql = "SELECT count(*) FROM jobs WHERE state IN ('queued', 'running')";
        Ok(self.connection().query_row(sql, [], |row| row.get(0))?)
    }

    pub(crate) fn save(&self, job: &Job, task: &Task) -> Result<()> {
        let sql = "INSERT INTO tasks (delivery, issue, task) VALUES (?1, ?2, ?3) ON CONFLICT (delivery) DO UPDATE SET task = ?3";
        self.connection()
            .execute(sql, params![job.delivery, issue_of(job), serde_json::to_string(task)?])?;
        Ok(())
    }

    /// The task that this job has begun.
    pub(crate) fn task_of(&self, job: &Job) -> Result<Option<Task>> {
        Ok(self.select("WHERE delivery = ?", [&job.delivery])?.pop())
    }

    /// The latest attempt at this job's issue.
    pub(crate) fn latest_task(&self, job: &Job) -> Result<Option<Task>> {
        Ok(self.select("WHERE issue = ?", [issue_of(job)])?.pop())
    }

    pub(crate) fn tasks(&self) -> Result<Vec<Task>> {
        self.select("", [])
    }

    fn select(&self, filter: &'static str, values: impl Params) -> Result<Vec<Task>> {
        let connection = self.connection();
        let mut statement =
            connection.prepare(&format!("SELECT task FROM tasks {filter} ORDER BY id"))?;
        let rows = statement.query_map(values, |row| row.get::<_, String>(0))?;
        rows.map(|row| Ok(serde_json::from_str(&row?)?)).collect()
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        // Each statement is a transaction, so a panic leaves nothing half done.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn issue_of(job: &Job) -> String {
    format!("{}#{}", job.repository.full_name, job.issue.number)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn job(delivery: &str, issue: u64) -> Job {
        let repository = json!({"name": "app", "full_name": "acme/app", "clone_url": "", "default_branch": "main"});
        serde_json::from_value(json!({
            "delivery": delivery, "installation": 1, "repository": repository,
            "issue": {"number": issue, "title": "Crash"}, "sender": "octocat", "request": "Retry",
        }))
        .unwrap()
    }

    fn claim(store: &Store) -> Option<(String, bool)> {
        store.claim().unwrap().map(|claim| (claim.job.delivery, claim.resumed))
    }

    #[test]
    fn an_issues_jobs_run_one_at_a_time_and_others_pass_them() {
        let store = Store::open(Path::new(":memory:")).unwrap();
        for (delivery, issue) in [("a", 1), ("b", 1), ("c", 2)] {
            assert!(store.enqueue(&job(delivery, issue)).unwrap());
        }
        assert_eq!(
            [claim(&store), claim(&store), claim(&store)],
            [Some(("a".into(), false)), Some(("c".into(), false)), None]
        );
        store.finish("a").unwrap();
        assert_eq!(claim(&store), Some(("b".into(), false)));
        assert_eq!(store.unfinished().unwrap(), 2);
    }

    #[test]
    fn a_restart_keeps_delivery_ids_and_resumes_what_was_running() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Store::open(&folder.path().join("store")).unwrap();
        let store = open();
        store.enqueue(&job("a", 1)).unwrap();
        claim(&store);
        drop(store);
        let store = open();
        assert!(!store.enqueue(&job("a", 1)).unwrap());
        assert_eq!(claim(&store), Some(("a".into(), true)));
    }
}
