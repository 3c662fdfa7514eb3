<?xml version="1.0" encoding="UTF-8"?>
<!-- One incident: what failed where, and the ways to repair it. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="console-layout.xsl"/>

  <xsl:template match="screen" mode="width">medium</xsl:template>
  <xsl:template match="screen" mode="crumbs"><a href="/incidents">Incidents</a></xsl:template>

  <xsl:template match="screen" mode="content">
    <section class="card stack">
      <h2><xsl:value-of select="incident/@exception"/></h2>
      <dl class="facts">
        <dt>Cause</dt>
        <dd class="value"><xsl:apply-templates select="incident/message"/></dd>
        <dt>Instance</dt>
        <dd><a href="{instance/@href}"><xsl:value-of select="concat(instance/@label, ' ', instance/@wfid)"/></a></dd>
        <dt>Raised</dt>
        <dd><xsl:apply-templates select="incident/@raised" mode="exact"/></dd>
        <xsl:if test="incident/@place">
          <dt>Place</dt>
          <dd class="mono"><xsl:value-of select="incident/@place"/></dd>
        </xsl:if>
      </dl>
      <xsl:choose>
        <xsl:when test="line">
          <pre class="script" tabindex="0" role="region" aria-label="The script as it is now"><xsl:apply-templates select="line"/></pre>
        </xsl:when>
        <xsl:when test="incident/@place">
          <p class="muted">The instance runs an earlier version of the app. Its diagram shows the failed step.</p>
        </xsl:when>
      </xsl:choose>
    </section>
    <section class="card stack">
      <h2>What you can do</h2>
      <xsl:apply-templates select="incident" mode="repairs"/>
    </section>
  </xsl:template>

  <xsl:template match="line">
    <span><span class="line-number"><xsl:value-of select="@number"/></span><xsl:value-of select="."/></span>
  </xsl:template>

  <xsl:template match="line[@failed]">
    <mark><span class="line-number"><xsl:value-of select="@number"/></span><xsl:value-of select="."/></mark>
  </xsl:template>

  <!-- An incident without a place holds the whole instance, since a commit could not be settled. -->
  <xsl:template match="incident[not(@place)][@exception = 'CommitInDoubt']" mode="repairs">
    <p>Nothing tells whether the source took the last step. Look at its data before you choose.</p>
    <div class="actions">
      <xsl:call-template name="repair">
        <xsl:with-param name="label" select="'The data is missing: drop the step'"/>
      </xsl:call-template>
      <xsl:call-template name="repair">
        <xsl:with-param name="how" select="'confirm'"/>
        <xsl:with-param name="label" select="'The data is there: confirm the step'"/>
      </xsl:call-template>
    </div>
  </xsl:template>

  <xsl:template match="incident[not(@place)][@exception = 'RollForwardFailed']" mode="repairs">
    <p>One source has the last step and another lacks it. Remove the cause and retry, or write the data by hand.</p>
    <div class="actions">
      <xsl:call-template name="repair"><xsl:with-param name="class" select="'primary'"/></xsl:call-template>
      <xsl:call-template name="repair">
        <xsl:with-param name="how" select="'confirm'"/>
        <xsl:with-param name="label" select="'I wrote the data: confirm the step'"/>
      </xsl:call-template>
    </div>
  </xsl:template>

  <xsl:template match="incident[not(@place)][@exception = 'UnknownReceipt']" mode="repairs">
    <p>A source has steps that the repository has forgotten. Taking them again writes their data a second time.</p>
    <div class="actions">
      <xsl:call-template name="repair"><xsl:with-param name="label" select="'Take the steps again'"/></xsl:call-template>
      <a class="button" href="{../instance/@href}/cancel">Cancel workflow…</a>
    </div>
  </xsl:template>

  <xsl:template match="incident[@place][../instance/@state = 'suspended']" mode="repairs">
    <p>The instance is suspended. <a href="{../instance/@href}">Resume it</a> before you retry the step.</p>
  </xsl:template>

  <xsl:template match="incident" mode="repairs">
    <p>Remove the cause, and then run the failed statement again.</p>
    <xsl:if test="@exception = 'PushConflict'">
      <p>A retry makes the same push. <a href="{../instance/@href}/copies">See how the copy differs from its original.</a></p>
    </xsl:if>
    <div class="actions">
      <xsl:call-template name="repair"><xsl:with-param name="class" select="'primary'"/></xsl:call-template>
      <a class="button" href="{../instance/@href}/cancel">Cancel workflow…</a>
    </div>
  </xsl:template>

  <xsl:template name="repair">
    <xsl:param name="how" select="'retry'"/>
    <xsl:param name="label" select="'Retry'"/>
    <xsl:param name="class"/>
    <xsl:call-template name="post-button">
      <xsl:with-param name="action" select="concat(@href, '/', $how)"/>
      <xsl:with-param name="label" select="$label"/>
      <xsl:with-param name="class" select="$class"/>
    </xsl:call-template>
  </xsl:template>
</xsl:stylesheet>
