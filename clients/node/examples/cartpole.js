// CartPole-v1's rules: push a cart left or right to keep a pole upright for 500 steps.

const GRAVITY = 9.8;
const POLE_MASS = 0.1;
const TOTAL_MASS = 1.1;
const HALF_POLE = 0.5;
const FORCE = 10;
const STEP_SECONDS = 0.02;
const MAX_POSITION = 2.4;
const MAX_ANGLE = (12 * Math.PI) / 180;
const MAX_STEPS = 500;

const nearZero = () => (Math.random() - 0.5) / 10;

/** One episode. */
export class CartPole {
  position = nearZero();
  velocity = nearZero();
  angle = nearZero();
  spin = nearZero();
  steps = 0;

  get fallen() {
    return Math.abs(this.position) > MAX_POSITION || Math.abs(this.angle) > MAX_ANGLE;
  }

  get outOfTime() {
    return this.steps >= MAX_STEPS;
  }

  /** @param {boolean} right */
  push(right) {
    const [sin, cos] = [Math.sin(this.angle), Math.cos(this.angle)];
    const thrust = ((right ? FORCE : -FORCE) + POLE_MASS * HALF_POLE * this.spin ** 2 * sin) / TOTAL_MASS;
    const spinUp = (GRAVITY * sin - cos * thrust) / (HALF_POLE * (4 / 3 - (POLE_MASS * cos ** 2) / TOTAL_MASS));
    this.position += STEP_SECONDS * this.velocity;
    this.velocity += STEP_SECONDS * (thrust - (POLE_MASS * HALF_POLE * spinUp * cos) / TOTAL_MASS);
    this.angle += STEP_SECONDS * this.spin;
    this.spin += STEP_SECONDS * spinUp;
    this.steps += 1;
  }
}
