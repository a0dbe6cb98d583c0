#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Collections.Generic;
    using System.Threading.Tasks;

    /// <summary>Where a client's policies run, which is either on servers or inside the game.</summary>
    internal interface ISource : IDisposable
    {
        /// <summary>The one lock around all of the client's state.</summary>
        object Gate { get; }

        IBackend Start(string policy, IAgentListener listener);

        Task<Policy> DescribeAsync(string policy);

        Task<IReadOnlyList<Policy>> ListPoliciesAsync();
    }

    /// <summary>Does the work that one group leaves in its agents. The caller holds the source's lock.</summary>
    internal interface IBackend
    {
        /// <summary>It may be null until an agent has been opened.</summary>
        Policy? Policy { get; }

        ResponsePool Responses { get; }

        /// <summary>Whether agents need their keys as text.</summary>
        bool RecordsKeys { get; }

        /// <summary>The one call that takes the lock itself, since it may have to wait for a server.</summary>
        IReadOnlyDictionary<string, double> ReadParameters();

        void Add(Agent agent);

        /// <summary>Starts the queued steps and finishes, and waits for them until the timeout.</summary>
        void Poll(long startTimestamp, TimeSpan timeout);

        /// <summary>Starts on an agent's request for a snapshot.</summary>
        void Save(Agent agent);

        /// <summary>The last poll, after every agent has been ended.</summary>
        /// <returns>Whether every ending was heard.</returns>
        bool Close(long startTimestamp);
    }

    /// <summary>Hears what becomes of a backend's agents.</summary>
    internal interface IAgentListener
    {
        void Decided(Agent agent, Decision decision);

        void Failed(Agent agent, PlaycallException error);

        void SnapshotFailed(Agent agent, PlaycallException error);

        void Removed(Agent agent);
    }
}
