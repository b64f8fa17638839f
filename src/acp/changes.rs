//! What a goal has changed in a git project, whether the agent has committed it or not.
//!
//! The snapshots have a repository of their own, so the project's index is only read, and its hooks never run.

use crate::{chat::FileChange, store::blob_id};
use anyhow::{Context, Result, ensure};
use std::{
    env,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};
use tokio::{fs::try_exists, io::AsyncReadExt, process::Command, time::timeout};

/// Every platform takes a file of this size.
const MAX_OUTPUT_BYTES: u64 = 5 << 20;
const PATIENCE: Duration = Duration::from_secs(120);
/// Such as a repository inside the project that has no commit yet. With it, git adds the rest and exits with 1.
const SKIP_UNREADABLE: &str = "--ignore-errors";

pub struct Snapshots {
    repository: PathBuf,
    project: PathBuf,
    /// The top of the project's own repository, which may lie above it and have rules on what is ignored.
    top: PathBuf,
}

impl Snapshots {
    /// `None` if the project is not under git. They are kept in `own`.
    pub async fn of(project: &Path, own: &Path) -> Option<Self> {
        for top in project.ancestors() {
            if try_exists(top.join(".git")).await.unwrap_or(false) {
                let repository = own.join(format!(".git-{}", &blob_id(project.as_os_str().as_encoded_bytes())[..16]));
                return Some(Self { repository, project: project.to_owned(), top: top.to_owned() });
            }
        }
        None
    }

    /// Does nothing if the goal has begun already.
    pub async fn begin(&self, goal: &str) -> Result<()> {
        if !try_exists(self.repository.join("HEAD")).await? {
            self.git(&["init", "--quiet", "--template="]).await?;
        }
        if self.git(&["rev-parse", "--verify", &reference(goal)]).await.is_err() {
            // What the project has stopped tracking since an earlier goal must not stay in view.
            self.unlock().await;
            self.git(&["read-tree", "--empty"]).await?;
            self.git(&["update-ref", &reference(goal), &self.snapshot().await?]).await?;
        }
        Ok(())
    }

    /// The changes since the goal began, and their patch unless that is empty or too large.
    pub async fn compare(&self, goal: &str) -> Result<(Vec<FileChange>, Option<Vec<u8>>)> {
        let (before, after) = (reference(goal), self.snapshot().await?);
        let diff =
            async |form: &[&str]| self.git(&[&["diff-tree", "-r", "--relative", &before, &after], form].concat()).await;
        let new = diff(&["-z", "--name-only", "--diff-filter=A"]).await?.unwrap_or_default();
        let counts = diff(&["-z", "--numstat"]).await?.context("too many files have changed")?;
        let (new, counts) = (String::from_utf8_lossy(&new), String::from_utf8_lossy(&counts));
        let new: std::collections::HashSet<_> = new.split('\0').collect();
        let change = |line: &str| {
            let mut fields = line.splitn(3, '\t');
            // A binary file has a dash for each count.
            let (added, removed) = (fields.next()?.parse().unwrap_or(0), fields.next()?.parse().unwrap_or(0));
            fields.next().map(|path| FileChange { path: path.to_owned(), added, removed, is_new: new.contains(path) })
        };
        let patch = diff(&["--patch"]).await?.filter(|patch| !patch.is_empty());
        Ok((counts.split('\0').filter_map(change).collect(), patch))
    }

    /// The id of a tree with all that the project tracks or does not ignore.
    async fn snapshot(&self) -> Result<String> {
        self.unlock().await;
        let excluded = format!("core.excludesFile={}", self.in_project_repository("info/exclude").await.display());
        if let Err(error) = self.add_tracked_but_ignored(&excluded).await {
            tracing::warn!("the diff may lack tracked files that are ignored: {error:#}");
        }
        self.git(&["-c", &excluded, "add", "--all", SKIP_UNREADABLE, "."]).await?;
        Ok(String::from_utf8(self.git(&["write-tree"]).await?.unwrap_or_default())?.trim().to_owned())
    }

    /// One run has the folder at a time, so a lock is one that a crash has left.
    async fn unlock(&self) {
        let _ = tokio::fs::remove_file(self.repository.join("index.lock")).await;
    }

    async fn add_tracked_but_ignored(&self, excluded: &str) -> Result<()> {
        let (index, list) = (self.in_project_repository("index").await, self.repository.join("tracked"));
        let listing = ["-c", excluded, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
        let paths = run(self.command(&listing).env("GIT_INDEX_FILE", index)).await?;
        tokio::fs::write(&list, paths.context("there are too many")?).await?;
        let input = tokio::fs::File::open(&list).await?.into_std().await;
        let adding = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        run(self.command(&adding).stdin(input)).await.map(drop)
    }

    /// In a linked worktree, `.git` is a file that names the place.
    async fn in_project_repository(&self, name: &str) -> PathBuf {
        let repository = self.top.join(".git");
        let found = run(self.command(&["rev-parse", "--git-path", name]).env("GIT_DIR", &repository)).await;
        match found.ok().flatten().and_then(|path| String::from_utf8(path).ok()) {
            Some(path) => self.project.join(path.trim_end()),
            None => repository.join(name),
        }
    }

    async fn git(&self, arguments: &[&str]) -> Result<Option<Vec<u8>>> {
        run(&mut self.command(arguments)).await
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(["-c", "core.quotePath=false"]).args(arguments).current_dir(&self.project).env_clear();
        command.envs(env::var_os("PATH").map(|path| ("PATH", path))).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_DIR", &self.repository).env("GIT_WORK_TREE", &self.top);
        // What the project has stored already is not stored again.
        command.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", self.top.join(".git/objects"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
        command
    }
}

/// `None` if the output is too large.
async fn run(git: &mut Command) -> Result<Option<Vec<u8>>> {
    let arguments: Vec<_> = git.as_std().get_args().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let running = async {
        let (mut child, mut output) = (git.spawn().context("cannot run git")?, Vec::new());
        child.stdout.take().context("git has no output")?.take(MAX_OUTPUT_BYTES).read_to_end(&mut output).await?;
        if output.len() as u64 == MAX_OUTPUT_BYTES {
            return Ok(None);
        }
        let status = child.wait().await?;
        let has_skipped = status.code() == Some(1) && arguments.iter().any(|argument| argument == SKIP_UNREADABLE);
        ensure!(status.success() || has_skipped, "git {} failed", arguments.join(" "));
        Ok(Some(output))
    };
    timeout(PATIENCE, running).await.context("git took too long")?
}

fn reference(goal: &str) -> String {
    format!("refs/goals/{goal}")
}
