#nullable enable

namespace Playcall.Agents
{
    using System;
    using System.Collections.Generic;
    using Playcall.Transport;

    /// <summary>Picks running agents to move, until the replicas' counts differ by at most one.</summary>
    internal sealed class Balancer
    {
        // Each tick moves a sixteenth of the difference, or a few agents, so that no frame pays for many moves.
        private const int GapDivisor = 16;
        private const int MinMoves = 4;
        private const double AvoidSeconds = 5;

        private readonly ReplicaPool _pool;
        private readonly List<Connection> _avoided = new();
        private double _avoidUntil;

        public Balancer(ReplicaPool pool)
        {
            _pool = pool;
        }

        /// <summary>Leaves a replica alone for a while, since it is full or lacks the policy.</summary>
        public void Avoid(Connection connection)
        {
            _avoided.Add(connection);
            _avoidUntil = Math.Min(_avoidUntil, _pool.Now + AvoidSeconds);
        }

        public void Tick(LinkedList<Agent> agents)
        {
            if (_pool.Now >= _avoidUntil)
            {
                _avoided.Clear();
                _avoidUntil = double.PositiveInfinity;
            }
            var moves = 0;
            foreach (var agent in agents)
            {
                if (agent is { Host: { Usable: true } host, Target: null, Ending: Ending.None }
                    && _pool.LeastLoaded(_avoided) is { } target
                    && host.Agents - target.Agents is var gap and > 1
                    && moves < Math.Max(MinMoves, gap / GapDivisor))
                {
                    agent.Place(host, target);
                    moves++;
                }
            }
        }
    }
}
