#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Collections.Generic;
    using System.Threading.Tasks;
    using Playcall.Transport;
    using Playcall.Wire;

    internal enum Ending
    {
        None,

        /// <summary>The game finished the agent's episode.</summary>
        Finished,

        /// <summary>It is closed with no episode end.</summary>
        Abandoned,
    }

    /// <summary>
    /// One agent's state. The object is reused for a later agent, so that spawning allocates nothing.
    /// </summary>
    internal class Agent
    {
        public Agent()
        {
            Node = new LinkedListNode<Agent>(this);
        }

        public LinkedListNode<Agent> Node { get; }

        // What the game has queued, and the client has not sent yet.

        /// <summary>That of the waiting step, or after the ending the final one.</summary>
        public Members Observation { get; } = new();

        public bool HasObservation { get; set; }

        /// <summary>The action of a waiting step that is a demonstration.</summary>
        public Members Action { get; } = new();

        public bool HasAction { get; set; }

        public Statistics Statistics { get; } = new();

        /// <summary>The sum of the rewards that no step holds yet.</summary>
        public double Reward { get; private set; }

        public string[] Outputs { get; set; } = Array.Empty<string>();

        public Ending Ending { get; set; }

        /// <summary>Whether a poll has seen the waiting step or the ending, which may therefore be sent.</summary>
        public bool Polled { get; set; }

        public TaskCompletionSource<Snapshot>? SnapshotRequest { get; set; }

        /// <summary>Whether the requested snapshot is to include the step that is waiting.</summary>
        public bool SnapshotAfterStep { get; set; }

        // What has been sent.

        /// <summary>Null if it plays as its version was scored.</summary>
        public bool? Sample { get; set; }

        /// <summary>Its key as UTF-8, which names it in a server's recordings.</summary>
        public ByteBuffer RecordedKey { get; } = new();

        public StepLog Log { get; } = new();

        public string[] PendingOutputs { get; set; } = Array.Empty<string>();

        public ByteBuffer FinalObservation { get; } = new();

        /// <summary>Whether it is in a call that has no reply yet.</summary>
        public bool InFlight { get; set; }

        /// <summary>
        /// The most agents that it may share a call with. Halving it finds the cause of a refusal that names none.
        /// </summary>
        public int BatchLimit { get; set; }

        // Where it is.

        /// <summary>Where its game is open.</summary>
        public Connection? Host { get; private set; }

        /// <summary>Where its game is to be opened.</summary>
        public Connection? Target { get; private set; }

        public ByteBuffer Handle { get; } = new();

        /// <summary>How many of the log's steps the host has taken.</summary>
        public int StepsOnHost { get; set; }

        public bool WasOpened { get; set; }

        /// <summary>Whether to rebuild it after a loss without waiting for its next step.</summary>
        public bool KeepOpen { get; set; }

        public List<Connection> RefusedBy { get; } = new();

        public PlaycallException? Refusal { get; private set; }

        /// <summary>When to stop waiting for a replica.</summary>
        public double Deadline { get; set; }

        public bool StepDue => Polled && Ending == Ending.None;

        public bool CloseDue => Polled && Ending != Ending.None;

        public bool SnapshotDue => SnapshotRequest != null && !(SnapshotAfterStep && StepDue) && !Log.HasPending;

        /// <summary>Whether a poll would wait for it.</summary>
        public bool Outstanding => Polled || Log.HasPending;

        public void Reset()
        {
            DropWaitingStep();
            (Reward, Ending, WasOpened, KeepOpen) = (0, Ending.None, false, false);
            (FinalObservation.Length, BatchLimit, Deadline) = (0, int.MaxValue, double.PositiveInfinity);
            Statistics.Entries.Clear();
            Log.Clear();
            ForgetRefusals();
        }

        /// <returns>False, with nothing added, if the sum would not be a finite float.</returns>
        public bool AddReward(double reward)
        {
            var finite = float.IsFinite((float)(Reward + reward));
            Reward += finite ? reward : 0;
            return finite;
        }

        public void ClearReward() => Reward = 0;

        /// <summary>Writes the waiting step's rows. That of the action is used only by a demonstration.</summary>
        /// <returns>What is wrong with the step, or null.</returns>
        public string? EncodeStep(Policy policy, Span<byte> observation, Span<byte> action) =>
            Observation.EncodeObservation(policy, observation)
            ?? (HasAction ? Action.EncodeAction(policy, action) : null);

        /// <summary>Makes the waiting step the pending one.</summary>
        /// <returns>What is wrong with it, or null.</returns>
        public string? StartStep(Policy policy)
        {
            Log.AddPending(Reward, HasAction);
            var fault = EncodeStep(policy, Log.Observation(Log.Count), Log.Action(Log.Count));
            (Reward, PendingOutputs) = (0, Outputs);
            DropWaitingStep();
            if (fault != null)
            {
                DropPendingStep();
            }
            return fault;
        }

        /// <summary>Its reward is carried into the next step.</summary>
        public void DropWaitingStep() => (HasObservation, Polled, SnapshotAfterStep) = (false, false, false);

        /// <inheritdoc cref="DropWaitingStep"/>
        public void DropPendingStep() => AddReward(Log.DropPending());

        /// <summary>It counts toward the load of the target, or without one of the host.</summary>
        public void Place(Connection? host, Connection? target)
        {
            if ((Target ?? Host) is { } before)
            {
                before.Agents--;
            }
            (Host, Target) = (host, target);
            if ((Target ?? Host) is { } after)
            {
                after.Agents++;
            }
        }

        /// <summary>Closes its game, if it has one, with no episode end. The log can rebuild it.</summary>
        public void LeaveHost()
        {
            // A draining host's games end with the connection, which is closed once all have left.
            if (Host is { Usable: true })
            {
                Host.SendClose(Handle.Span);
            }
            Place(null, Target);
        }

        public void RecordRefusal(Connection connection, PlaycallException error)
        {
            RefusedBy.Add(connection);
            // A full replica may have room later, which makes that the refusal to remember.
            Refusal = Refusal?.Reason == Reason.OverLimit ? Refusal : error;
        }

        public void ForgetRefusals()
        {
            RefusedBy.Clear();
            Refusal = null;
        }
    }
}
