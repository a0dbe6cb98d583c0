#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Collections.Generic;
    using System.Diagnostics;
    using System.Threading;
    using System.Threading.Tasks;
    using Playcall.Transport;
    using Playcall.Wire.Fields;

    /// <summary>A group on servers. Its scheduler does the work, and this is where the game waits for it.</summary>
    internal sealed class RemoteBackend : IBackend
    {
        private readonly ReplicaPool _pool;
        private readonly Scheduler _scheduler;

        public RemoteBackend(ReplicaPool pool, string policy, IAgentListener listener)
        {
            (_pool, _scheduler) = (pool, new Scheduler(pool, policy, listener));
        }

        public Policy? Policy => _scheduler.Policy;

        public ResponsePool Responses => _scheduler.Responses;

        public bool RecordsKeys => true;

        public IReadOnlyDictionary<string, double> ReadParameters()
        {
            var parameters = _scheduler.Parameters;
            lock (_pool.Gate)
            {
                if (parameters.Values is { } known)
                {
                    return known;
                }
            }
            var asking = MetadataCall.AskAsync(_pool, _scheduler.PolicyReference);
            var milliseconds = (int)Math.Min(_pool.Options.HangTimeout.TotalMilliseconds, int.MaxValue);
            Task.WaitAny(new Task[] { asking }, milliseconds);
            // A failure leaves them empty. The game's first step will report it.
            var response = asking.Exception == null && asking.IsCompleted ? asking.Result : null;
            lock (_pool.Gate)
            {
                return parameters.Values ?? parameters.Read(response, GetPolicyResponseField.Parameters);
            }
        }

        public void Add(Agent agent) => _scheduler.Add(agent);

        public void Poll(long startTimestamp, TimeSpan timeout)
        {
            _scheduler.SendQueued();
            while (_scheduler.Outstanding && Wait(startTimestamp, timeout))
            {
            }
        }

        public void Save(Agent agent) => _scheduler.Run();

        public bool Close(long startTimestamp)
        {
            _scheduler.StopWhenEmpty();
            _scheduler.SendQueued();
            while (_scheduler.Outstanding && _pool.AnyConnected && Wait(startTimestamp, _pool.Options.HangTimeout))
            {
            }
            return !_scheduler.Outstanding;
        }

        /// <returns>False if less than a millisecond is left, which is the shortest wait there is.</returns>
        private bool Wait(long start, TimeSpan timeout)
        {
            var left = timeout.TotalMilliseconds - ((Stopwatch.GetTimestamp() - start) * 1000.0 / Stopwatch.Frequency);
            if (left >= 1)
            {
                Monitor.Wait(_pool.Gate, (int)Math.Min(left, int.MaxValue));
            }
            return left >= 1;
        }
    }
}
